//! Grounds: the values that are fetched from the outside world.

use super::codes::NO_REPOSITORY;
use super::ir::{Expr, ExprKind, Ground, Origins, StaticInfo};
use super::resolver::Resolver;
use super::types::{OperandKind, list_of, object_type};
use crate::diagnostic::Span;
use crate::syntax::tree::{self, Meaning};
use crate::value::Type;

impl Resolver<'_> {
    /// The value of a Definition that means a ground.
    pub(super) fn resolve_ground(&mut self, written: &Meaning, span: Span) -> Expr {
        let (written, is_before) = match written {
            Meaning::BeforeChange(ground) => (&**ground, true),
            ground => (ground, false),
        };
        let Some((mut ground, mut info)) = self.resolve_ground_itself(written) else {
            return Expr::broken(span);
        };
        if is_before {
            self.require_repository(span);
            ground = Ground::BeforeChange(Box::new(ground));
        } else if ground.is_command() || self.is_changed_by_submission(&ground) {
            // A command is given the reply, or runs on the change.
            info.origins |= Origins::SUBMISSION;
            info.entry_origins = info.origins;
        }
        Expr::new(ExprKind::Ground(ground), info, span)
    }

    fn is_changed_by_submission(&self, ground: &Ground) -> bool {
        self.program.in_repository && matches!(ground, Ground::File(_))
    }

    /// The ground, and what is known of it apart from any submission.
    fn resolve_ground_itself(&mut self, written: &Meaning) -> Option<(Ground, StaticInfo)> {
        Some(match written {
            Meaning::Page(address) => {
                let fields = [
                    ("status", Type::Integer),
                    ("body", Type::Text),
                    ("text", Type::Text),
                ];
                let ty = object_type("page", fields);
                self.resolve_addressed(Ground::Page, address, ty, Origins::GROUND)
            }
            Meaning::MailServers(domain) => {
                let ty = list_of(Type::Text);
                self.resolve_addressed(Ground::MailServers, domain, ty, Origins::GROUND)
            }
            Meaning::File(path) => {
                let origins = Origins::GROUND | Origins::FILE;
                self.resolve_addressed(Ground::File, path, Type::Text, origins)
            }
            Meaning::Command {
                words,
                within_seconds,
            } => (self.resolve_command(words, *within_seconds), outcome()),
            Meaning::CommandIn {
                line,
                within_seconds,
            } => (self.resolve_command_in(line, *within_seconds), outcome()),
            _ => return None,
        })
    }

    /// A ground that is fetched from one `address`: a URL, a domain or a path.
    fn resolve_addressed(
        &mut self,
        make: fn(Box<Expr>) -> Ground,
        address: &tree::Value,
        ty: Type,
        origins: Origins,
    ) -> (Ground, StaticInfo) {
        let address = self.resolve_operand(address, OperandKind::Text);
        let mut info = StaticInfo::of(ty, origins | address.info.origins);
        info.optional = address.info.optional;
        (make(Box::new(address)), info)
    }

    fn require_repository(&mut self, span: Span) {
        if !self.program.in_repository {
            let message = "only a quest on a repository has a change for this to come before";
            let help = "Add `repository: .` to the front matter, or remove those words.";
            self.report(NO_REPOSITORY.at(span, message, help));
        }
    }
}

/// What is known of a command's outcome.
fn outcome() -> StaticInfo {
    let fields = [
        ("exit code", Type::Integer),
        ("output", Type::Text),
        ("errors", Type::Text),
        ("data", Type::Anything),
    ];
    StaticInfo::of(object_type("outcome", fields), Origins::GROUND)
}
