//! What the system lets this process use.

/// Raises the limit on open files as far as it may go, and gives it.
pub fn claim_open_files() -> usize {
    // Enough for any daemon, and no more than macOS allows.
    const WANTED: u64 = if cfg!(target_os = "macos") { 10_240 } else { 1 << 16 };
    // Asking for no files at all gives the limit as it stands.
    let limit = rlimit::increase_nofile_limit(WANTED).or_else(|_| rlimit::increase_nofile_limit(0));
    limit.unwrap_or(WANTED).min(WANTED) as usize
}

/// Under `ulimit -v`, keeps the allocator from reserving the address space that the work needs.
/// glibc sets 64 MiB aside for each of up to eight threads a core, whether or not they use it.
/// Call it before any thread is started.
pub fn fit_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Ok((limit, _)) = rlimit::Resource::AS.get()
        && limit != rlimit::INFINITY
    {
        // SAFETY: the call takes two numbers, and touches no memory of ours.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, (limit >> 31).clamp(1, 64) as libc::c_int) };
    }
}

/// The bytes that this process may still take, if `ulimit` or its container caps them.
pub fn memory_left() -> Option<u64> {
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let number = |text: &str, label: &str| -> Option<u64> {
        text.lines()
            .find_map(|line| line.strip_prefix(label))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    // Other systems have none of these files, and so no cap.
    let (limits, status) = (read("/proc/self/limits"), read("/proc/self/status"));
    let caps = [
        (number(&limits, "Max address space"), "VmSize:"),
        (number(&limits, "Max data size"), "VmData:"),
        (number(&read("/sys/fs/cgroup/memory.max"), ""), "RssAnon:"),
    ];
    let left =
        |(cap, used): (Option<u64>, _)| Some(cap?.saturating_sub(number(&status, used)? << 10));
    caps.into_iter().filter_map(left).min()
}
