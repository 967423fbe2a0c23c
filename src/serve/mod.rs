//! `reins serve`: a quest in a browser.
//!
//! | Files | Hold |
//! |---|---|
//! | `http`, `guard` | the connections, and who is let in |
//! | `routes` | what each address does |
//! | `workbench` | the quest's documents and Log, shared among the requests |
//! | `progress`, `search`, `review` with `form`, `editing` with `preview` | the four views |
//! | `browser` | opening the page |

mod browser;
mod editing;
mod form;
mod guard;
mod http;
mod preview;
mod progress;
mod review;
mod routes;
mod search;
mod workbench;

pub use browser::open_in_browser;
pub use http::Server;
pub use workbench::Workbench;
