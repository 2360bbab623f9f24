//! Books as files on disk.
