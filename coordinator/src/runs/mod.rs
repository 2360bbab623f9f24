//! Operations that run on the daemon.
