//! How steps share the memory limit.

use datafusion::execution::memory_pool::{MemoryConsumer, MemoryReservation};

const MIB: usize = 1 << 20;

fn steps(count: usize, limit: usize) -> Vec<MemoryReservation> {
    let pool = hadal_runtime::environment(limit, std::env::temp_dir()).unwrap().memory_pool.clone();
    (0..count).map(|_| MemoryConsumer::new("step").with_can_spill(true).register(&pool)).collect()
}

#[test]
fn a_small_step_may_pass_its_even_share_while_there_is_room() {
    let steps = steps(16, 16 * MIB);
    let granted = steps.iter().filter(|step| step.try_grow(3 * MIB).is_ok()).count();
    assert_eq!(granted, 5);
    steps[0].free();
    steps[15].try_grow(3 * MIB).unwrap();
    // The rest have their shares and no more.
    steps[5..15].iter().for_each(|step| step.try_grow(MIB).unwrap());
    assert!(steps[5..].iter().all(|step| step.try_grow(1).is_err()));
}

#[test]
fn a_large_step_is_held_to_its_even_share() {
    let steps = steps(4, 32 * MIB);
    steps[0].try_grow(8 * MIB).unwrap();
    assert!(steps[0].try_grow(1).is_err());
}
