//! What the system lets this process use.

/// Raises the limit on open files as far as it may go, and gives it.
pub fn claim_open_files() -> usize {
    // Enough for any daemon, and no more than macOS allows.
    const WANTED: usize = if cfg!(target_os = "macos") { 10_240 } else { 1 << 16 };
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the calls touch only the structs that they are given.
        if unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) } == 0 {
            let rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(WANTED as libc::rlim_t));
            let raised = unsafe {
                libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur, ..limit })
            } == 0;
            return if raised { rlim_cur } else { limit.rlim_cur }.min(WANTED as libc::rlim_t)
                as usize;
        }
    }
    WANTED
}

/// Under `ulimit -v`, keeps the allocator from reserving the address space that the work needs.
/// glibc sets 64 MiB aside for each of up to eight threads a core, whether or not they use it.
/// Call it before any thread is started.
pub fn fit_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the first call touches only the struct that it is given, and the second none.
        unsafe {
            if libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0
                && limit.rlim_cur != libc::RLIM_INFINITY
            {
                libc::mallopt(
                    libc::M_ARENA_MAX,
                    (limit.rlim_cur >> 31).clamp(1, 64) as libc::c_int,
                );
            }
        }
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
