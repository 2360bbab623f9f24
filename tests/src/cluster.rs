//! Daemons, workers and Redis as real processes.
