//! Reads the kernels' machine code for what valgrind lets pass: x86 instructions whose time depends on their operands.

use std::path::Path;
use std::process::Command;

use crate::{AuditError, launching, unfinished};

/// Division, bit scans and deposits (microcoded on some processors), gathers, and all of x87 and FMA.
const BEGINNINGS: [&str; 13] =
    ["div", "idiv", "bsf", "bsr", "pdep", "pext ", "gather", "pgather", "cvt", "f", "repz cmps", "repnz", "repz scas"];
/// Floating-point arithmetic is slower on subnormal numbers.
const ARITHMETIC: [&str; 7] = ["add", "sub", "mul", "sqrt", "rcp", "rsqrt", "round"];

#[derive(Debug)]
pub struct Instructions {
    pub functions: usize,
    pub count: usize,
    /// Each with its function.
    pub variable: Vec<String>,
}

fn is_variable(instruction: &str) -> bool {
    let instruction = instruction.strip_prefix('v').unwrap_or(instruction);
    let is_of_floats = |rest: &str| ["ss", "sd", "ps", "pd"].iter().any(|kind| rest.starts_with(kind));
    let is_arithmetic = ARITHMETIC.iter().filter_map(|name| instruction.strip_prefix(name)).any(is_of_floats);
    is_arithmetic || (BEGINNINGS.iter().any(|name| instruction.starts_with(name)) && !instruction.starts_with("fs "))
}

fn output_of(program: &'static str, arguments: &[&str], binary: &Path) -> Result<String, AuditError> {
    let output = Command::new(program).args(arguments).arg(binary).output().map_err(launching(program))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(unfinished(&String::from_utf8_lossy(&output.stderr))),
    }
}

/// Of every function with `kernel` as a module in its name.
pub fn instructions(binary: &Path) -> Result<Instructions, AuditError> {
    let is_kernel = |name: &str| name.contains("hadal_machine::kernel::") || name.contains("hadal_audit::kernel::");
    let extent = |line: &str| {
        let mut numbers = line.split(' ').map(|number| u64::from_str_radix(number, 16).ok());
        let (start, size) = (numbers.next()??, numbers.next()??);
        line.split(' ').nth(2)?.eq_ignore_ascii_case("t").then_some((start, start + size))
    };
    let symbols = output_of("nm", &["--demangle", "--print-size", "--defined-only", "--numeric-sort"], binary)?;
    let extents = Vec::from_iter(symbols.lines().filter(|line| is_kernel(line)).filter_map(extent));
    let mut found = Instructions { functions: 0, count: 0, variable: Vec::new() };
    // The whole program would take minutes, and each call takes a second, so neighbours are read together.
    for near in extents.chunk_by(|one, next| next.0 < one.1 + (1 << 20)) {
        let (start, stop) =
            (format!("--start-address={}", near[0].0), format!("--stop-address={}", near[near.len() - 1].1));
        let code = output_of("objdump", &["--disassemble", "--demangle", "--no-show-raw-insn", &start, &stop], binary)?;
        let mut function = None;
        for line in code.lines() {
            if let Some((_, name)) = line.strip_suffix(">:").and_then(|head| head.split_once(" <")) {
                function = is_kernel(name).then_some(name);
                found.functions += usize::from(function.is_some());
            } else if let Some((function, (_, instruction))) = function.zip(line.split_once(":\t")) {
                found.count += 1;
                found.variable.extend(is_variable(instruction).then(|| format!("{instruction} in {function}")));
            }
        }
    }
    if found.count == 0 { Err(AuditError::NoKernels(binary.to_owned())) } else { Ok(found) }
}
