//! Files that are mapped into memory, and that can be cut short or fail to be read all the same.
//!
//! Unix answers a read of such a page with SIGBUS, which would end the process. Here the page is
//! replaced by zeros and its mapping is marked, so that the reader can give an error. Windows lets
//! nobody cut a mapped file.

use std::{
    collections::BTreeMap,
    fs::File,
    io,
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError, atomic::AtomicBool},
};

use memmap2::Mmap;

type Mappings = BTreeMap<usize, (usize, Arc<AtomicBool>)>;

/// The length and the mark of each mapping, by its address. The signal comes from a read of a
/// mapping, which no holder of this lock makes, so the handler may take it too.
static MAPPINGS: Mutex<Mappings> = Mutex::new(BTreeMap::new());

fn mappings() -> MutexGuard<'static, Mappings> {
    MAPPINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Mapping(Mmap);

impl Mapping {
    /// `failed` is set before any byte is read that is not the file's.
    pub fn of(path: &Path, failed: &Arc<AtomicBool>) -> io::Result<Mapping> {
        #[cfg(unix)]
        signal::install();
        // SAFETY: Tabiya never writes to the file again. If another program does, the bytes are
        // only ever read as numbers, through bounds checks.
        let bytes = unsafe { Mmap::map(&File::open(path)?)? };
        mappings().insert(bytes.as_ptr().addr(), (bytes.len(), failed.clone()));
        Ok(Mapping(bytes))
    }
}

impl AsRef<[u8]> for Mapping {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        mappings().remove(&self.0.as_ptr().addr());
    }
}

#[cfg(unix)]
mod signal {
    use std::{
        mem, ptr,
        sync::{OnceLock, atomic::Ordering},
    };

    use libc::{c_int, c_void, sigaction, siginfo_t};

    /// The handler that was there before.
    static PREVIOUS: OnceLock<sigaction> = OnceLock::new();

    pub fn install() {
        // SAFETY: all zeros are a valid `sigaction`, and `replace_page` has the type that
        // `SA_SIGINFO` asks for.
        PREVIOUS.get_or_init(|| unsafe {
            let (mut action, mut previous): (sigaction, sigaction) = mem::zeroed();
            action.sa_sigaction = replace_page as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGBUS, &action, &mut previous);
            previous
        });
    }

    /// On return the read is made again: from zeros, or under the previous handler if the address
    /// is not ours.
    extern "C" fn replace_page(_: c_int, info: *mut siginfo_t, _: *mut c_void) {
        // SAFETY: the system gives a valid `info`, and the page that is replaced lies in a mapping
        // that the interrupted thread is borrowing.
        unsafe {
            let address = (*info).si_addr();
            if let Some((start, (length, failed))) =
                super::mappings().range(..=address.addr()).next_back()
                && address.addr() < start + length
            {
                failed.store(true, Ordering::SeqCst);
                let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
                let page = address.map_addr(|address| address / size * size);
                let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_FIXED;
                if libc::mmap(page, size, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED {
                    return;
                }
            }
            if let Some(previous) = PREVIOUS.get() {
                libc::sigaction(libc::SIGBUS, previous, ptr::null_mut());
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::sync::atomic::Ordering;

    use super::*;

    #[test]
    fn a_file_that_is_cut_while_it_is_mapped_reads_as_zeros_and_says_so() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, vec![7; 1 << 18]).unwrap();
        let failed = Arc::<AtomicBool>::default();
        let mapping = Mapping::of(file.path(), &failed).unwrap();
        let byte = |offset: usize| std::hint::black_box(mapping.as_ref())[offset];
        file.as_file().set_len(1 << 16).unwrap();
        assert_eq!((byte(100), failed.load(Ordering::SeqCst)), (7, false));
        assert_eq!((byte(200_000), failed.load(Ordering::SeqCst)), (0, true));
    }
}
