//! The drivers: leases, jobs, interrupts and results.
