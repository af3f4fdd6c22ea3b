//! Valgrind's client requests. Outside memcheck they do nothing.

const MAKE_UNDEFINED: usize = 0x4d43_0001;
const GET_VALIDITY: usize = 0x4d43_0008;

#[cfg(target_arch = "x86_64")]
fn request(words: [usize; 6]) {
    // SAFETY: the rotations come to two whole turns and the exchange is of a register with itself, so a processor changes
    // only its flags. Valgrind knows the sequence, and touches only the memory that the callers name, which they own.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") words.as_ptr(), inout("rdx") 0usize => _, options(nostack),
        );
    }
}

/// Nothing is then marked, and the audit says that it has shown nothing.
#[cfg(not(target_arch = "x86_64"))]
fn request(_: [usize; 6]) {}

pub fn mark_secret<T: Copy>(values: &mut [T]) {
    request([MAKE_UNDEFINED, values.as_mut_ptr() as usize, size_of_val(values), 0, 0, 0]);
}

/// Whether any bit is marked.
pub fn is_secret(words: &[u64]) -> bool {
    let mut marks = vec![0u64; words.len()];
    request([GET_VALIDITY, words.as_ptr() as usize, marks.as_mut_ptr() as usize, size_of_val(words), 0, 0]);
    marks.iter().any(|marks| *marks != 0)
}
