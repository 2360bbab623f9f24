//! The keys under which a device looks positions up.
