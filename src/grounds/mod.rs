//! Grounds and hosts: the answers that a gate needs from outside.
