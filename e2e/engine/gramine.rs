//! The worker's real system calls and threads, against what Gramine 1.9 has.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use hadal_api::ImportMode::Append;
use hadal_plan::Protection;

use crate::seaweed::Seaweed;
use crate::world::*;

/// Of those that its `features.md` lists as implemented, wholly or in part, all that a server might make.
const IMPLEMENTED: &str = "accept accept4 access arch_prctl bind brk clock_getres clock_gettime clock_nanosleep clone close \
    connect dup dup2 dup3 epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2 execve exit exit_group fchmod fcntl fdatasync \
    fstat fsync ftruncate futex getcpu getcwd getdents64 getegid geteuid getgid getpeername getpid getrandom getsockname \
    getsockopt gettid gettimeofday getuid ioctl listen lseek lstat madvise mbind mkdir mkdirat mmap mprotect munmap nanosleep \
    newfstatat open openat pipe2 poll ppoll pread64 prlimit64 pwrite64 read readlink readlinkat readv recvfrom recvmsg rename \
    renameat rmdir rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity sched_yield sendmmsg sendmsg sendto \
    set_robust_list set_tid_address setsockopt shutdown sigaltstack socket socketpair stat sysinfo tgkill uname unlink unlinkat \
    write writev";
/// It answers these with ENOSYS. So does `strace` here, which shows that the worker does without them.
const MISSING: &str = "clone3,flock,getrusage,get_mempolicy,mremap,prctl,rseq,statx";
/// Gramine's own.
const HELPER_THREADS: usize = 3;

fn lacking(trace: &str) -> BTreeSet<&str> {
    let calls =
        trace.lines().filter_map(|line| line.split_once(' ')?.1.trim_start().split_once('(')).map(|(call, _)| call);
    let is_known = |call: &&str| IMPLEMENTED.split(' ').chain(MISSING.split(',')).any(|known| known == *call);
    // `strace` causes this one itself.
    calls.filter(|call| !call.contains(' ') && *call != "restart_syscall" && !is_known(call)).collect()
}

fn most_threads(trace: &str) -> usize {
    let (mut alive, mut most) = (BTreeSet::new(), 0);
    for (thread, rest) in trace.lines().filter_map(|line| line.split_once(' ')) {
        if rest.contains("+++ exited") {
            alive.remove(thread)
        } else {
            alive.insert(thread)
        };
        most = most.max(alive.len());
    }
    most
}

/// `storage` is a section of its configuration.
fn keeps_within_gramine(storage: &str) {
    let manifest = include_str!("../../enclave/worker/gramine/hadal-worker.manifest.template");
    let max_threads: usize =
        manifest.split_once("sgx.max_threads = ").unwrap().1.lines().next().unwrap().parse().unwrap();
    let mut world = World::new();
    let (data, trace) = (world.root.path().join("remote"), world.root.path().join("trace"));
    let lines = format!(
        "simulate = true\nallow = [{:?}]\nthreads = 32\nmonitor = \"127.0.0.1:0\"\nlog = \"-\"\n{storage}",
        world.identity()
    );
    // With -D the worker is the child, and the tracer ends with it.
    let mut command = Command::new("strace");
    command
        .args(["-D", "-f", "-s0", "-e", "raw=all", "-e", &format!("inject={MISSING}:error=ENOSYS"), "-o"])
        .arg(&trace);
    command.arg(program("hadal-worker")).arg("--config").arg(configure(&data, &lines));
    let worker = WorkerProcess::of(command, data);
    world.add_site("remote", &worker.url, simulated());
    for protection in [Protection::Enclave, Protection::Oblivious, Protection::Ciphertext] {
        world.protection = Some(protection);
        world.load("remote", "t", numbers("a", (0..3000).map(|a| a.to_string())), "").unwrap();
        world.change("remote", "t", "a\n-1\n", Append).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope
                    .spawn(|| assert_eq!(world.answer("SELECT a FROM t GROUP BY a ORDER BY a LIMIT 1").unwrap(), "-1"));
            }
        });
        assert!(world.damage().is_empty() && world.last_finding("remote").starts_with("ok storage"));
        wait(world.engine.drop_table("t".into())).unwrap();
    }
    drop(worker);
    let trace = fs::read_to_string(trace).unwrap();
    assert_eq!(lacking(&trace), BTreeSet::new());
    assert!((36..=max_threads - HELPER_THREADS).contains(&most_threads(&trace)), "{}", most_threads(&trace));
    assert_eq!(lacking(&format!("{trace}\n1 linkat(0x1) = 0")), ["linkat"].into(), "a planted call is found");
}

#[test]
fn the_worker_needs_no_call_and_no_thread_that_gramine_lacks() {
    // The bucket takes seconds to start.
    std::thread::scope(|scope| {
        let starting = scope.spawn(Seaweed::start);
        keeps_within_gramine("");
        if let Some(server) = starting.join().unwrap() {
            keeps_within_gramine(&server.section("gramine"));
        }
    });
}
