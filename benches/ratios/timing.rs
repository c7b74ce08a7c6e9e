//! What a process costs, beside another.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

use wait4::Wait4;

/// A copy, as an installer leaves it. The kernel caches the linker's own output in small pages, which double the
/// cost of starting it.
pub static KUBEPLUMB: LazyLock<PathBuf> = LazyLock::new(|| {
    let installed = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kubeplumb");
    fs::copy(env!("CARGO_BIN_EXE_kubeplumb"), &installed).unwrap();
    installed
});

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    pub cpu_milliseconds: f64,
    pub mebibytes: f64,
}

/// A command, and a folder to remove before each run of it.
pub struct Job {
    pub command: Command,
    pub output: Option<PathBuf>,
}

pub fn job(program: impl AsRef<Path>, arguments: &str, path: &Path) -> Job {
    let mut command = Command::new(program.as_ref());
    command.args(arguments.split(' ')).arg(path).stdout(Stdio::null());
    // Cargo sets it, and searching it would double the cost of an empty process.
    command.env_remove("LD_LIBRARY_PATH");
    Job { command, output: None }
}

pub fn lint(path: &Path) -> Job {
    job(&*KUBEPLUMB, "lint", path)
}

pub fn render(spec: &Path) -> Job {
    Job { output: Some(spec.with_file_name("rendered")), ..job(&*KUBEPLUMB, "render", spec) }
}

impl Job {
    pub fn run(&mut self) -> Cost {
        if let Some(folder) = self.output.as_ref().filter(|folder| folder.exists()) {
            fs::remove_dir_all(folder).unwrap();
        }
        let started = Instant::now();
        let ended = self.command.spawn().unwrap().wait4().unwrap();
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        assert!(ended.status.success(), "{:?} failed", self.command);
        let cpu_milliseconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3;
        Cost { milliseconds, cpu_milliseconds, mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20) }
    }
}

/// The median run of each, after one to warm up. They take turns, so that both meet the same load.
pub fn compare(runs: usize, mut jobs: [Job; 2]) -> [Cost; 2] {
    let costs: Vec<[Cost; 2]> = (0..=runs).map(|_| jobs.each_mut().map(Job::run)).collect();
    [0, 1].map(|side| {
        let mut own: Vec<Cost> = costs[1..].iter().map(|pair| pair[side]).collect();
        own.sort_by(|one, other| one.milliseconds.total_cmp(&other.milliseconds));
        own[runs / 2]
    })
}

/// Prints a row, and tells whether its goal is met.
pub fn row(work: &str, unit: &str, ours: f64, peer: f64, most: f64) -> bool {
    let (ratio, verdict) = (ours / peer, if ours / peer <= most { "met" } else { "MISSED" });
    println!("| {work} | {ours:.1} {unit} | {peer:.1} {unit} | {ratio:.3} | {most} | {verdict} |");
    ratio <= most
}

pub fn time_row(work: &str, [ours, peer]: [Cost; 2], most: f64) -> bool {
    row(work, "ms", ours.milliseconds, peer.milliseconds, most)
}

pub fn memory_row(mebibytes: f64, cap: f64) -> bool {
    row("The same, peak memory, beside the cap", "MiB", mebibytes, cap, 1.0)
}
