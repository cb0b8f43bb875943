//! Editing a Todo.

use super::attempts::Attempts;
use super::prerequisites::{ensure_can_follow, ensure_may_drop, ensure_no_cycle, named_in_after};
use super::state::{
    Change, ChangeKind, TodoRevision, TodoStatus, TodoTerms, begin_change, change, ensure_role, revise,
};
use crate::goals::Goal;
use crate::kit::*;

/// Changes a Todo's fields.
#[input]
pub struct TodoEdit {
    pub goal: GoalId,
    pub todo: TodoId,
    /// What is to be done.
    pub text: Option<Text>,
    /// Lower goes first.
    pub priority: Option<u32>,
    /// A note for whoever works on it.
    pub note: Option<Text>,
    /// The only agent that may work on it. Hosts and owners only.
    pub assignee: Option<Actor>,
    /// Agents that may not. Hosts and owners only.
    pub excluded: Option<Vec<Actor>>,
    /// The capabilities that it needs. Hosts and owners only.
    pub needs: Option<Vec<Capability>>,
    /// The command that must pass before it is done. Owners only.
    pub validator: Option<Text>,
    /// Whether the Goal can be completed without it. Owners only.
    pub optional: Option<bool>,
    /// The Todos that must all be done first, in place of the old list. Hosts and owners only.
    #[tag(1)]
    #[check(distinct)]
    pub after: Option<Vec<TodoId>>,
    /// Fields to empty.
    pub clear: Option<Vec<TodoField>>,
    /// The epoch of the sender's lease.
    pub epoch: Option<u64>,
    /// Refuse unless the Todo is at this revision.
    pub expect_revision: Option<u64>,
}

/// A field of a Todo that can be emptied.
#[stored]
pub enum TodoField {
    /// `note`
    Note,
    /// `assignee`
    Assignee,
    /// `excluded`
    Excluded,
    /// `needs`
    Needs,
    /// `validator`
    Validator,
    /// `after`
    After,
}

impl TodoEdit {
    fn sets(&self, field: TodoField) -> bool {
        match field {
            TodoField::Note => self.note.is_some(),
            TodoField::Assignee => self.assignee.is_some(),
            TodoField::Excluded => self.excluded.is_some(),
            TodoField::Needs => self.needs.is_some(),
            TodoField::Validator => self.validator.is_some(),
            TodoField::After => self.after.is_some(),
        }
    }

    fn clears(&self, field: TodoField) -> bool {
        self.clear.iter().flatten().any(|cleared| *cleared == field)
    }

    fn touches(&self, field: TodoField) -> bool {
        self.sets(field) || self.clears(field)
    }

    fn edited<T: Clone>(&self, field: TodoField, new: &Option<T>, old: Option<&T>) -> Option<T> {
        new.as_ref().or(old).filter(|_| !self.clears(field)).cloned()
    }
}

impl Rule for TodoEdit {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        match self.clear.iter().flatten().find(|field| self.sets(**field)) {
            Some(field) => Err(Invalid::at("clear", format_args!("lists {field}, which is also being set"))),
            None => Ok(()),
        }
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TodoRevision> {
        use TodoField::{After, Assignee, Excluded, Needs, Note, Validator};
        let given = self.after.as_deref().unwrap_or_default();
        let prerequisites = match given {
            [] => Vec::new(),
            _ => named_in_after(cx, &*Goal::named(cx, &self.goal)?, given, &self.todo)?,
        };
        let (goal, todo) = begin_change(cx, change!(self, Ordinary))?;
        let routing = [Assignee, Excluded, Needs];
        let standard = self.touches(Validator) || self.optional.is_some();
        ensure_role(cx.by, Host, routing.into_iter().any(|field| self.touches(field)), "who may work on a Todo")?;
        ensure_role(cx.by, Owner, standard, "a Todo's validator, or whether it is optional,")?;
        if self.touches(After) {
            ensure_role(cx.by, Host, true, "a Todo's prerequisites")?;
            ensure_may_drop(cx, &goal, &todo, given)?;
            refuse_if!(todo.monitor.is_some() && !given.is_empty(), todo.wrong_class());
            ensure_can_follow(cx, &self.todo, given, &prerequisites)?;
            ensure_no_cycle(cx, &goal, &todo, &prerequisites)?;
        }
        let old = &todo.terms;
        let terms = Box::new(TodoTerms {
            text: self.text.as_ref().unwrap_or(&old.text).clone(),
            priority: self.priority.unwrap_or(old.priority),
            optional: self.optional.unwrap_or(old.optional),
            validator: self.edited(Validator, &self.validator, old.validator.as_ref()),
            assignee: self.edited(Assignee, &self.assignee, old.assignee.as_ref()),
            excluded: self.edited(Excluded, &self.excluded, Some(&old.excluded)).unwrap_or_default(),
            needs: self.edited(Needs, &self.needs, Some(&old.needs)).unwrap_or_default(),
            note: self.edited(Note, &self.note, old.note.as_ref()),
            after: self.edited(After, &self.after, Some(&old.after)).unwrap_or_default(),
        });
        cx.emit(TodoEdited { goal: self.goal.clone(), todo: self.todo.clone(), terms });
        Ok(todo.revised(TodoStatus::Open))
    }
}

/// A Todo was edited.
#[stored]
pub struct TodoEdited {
    pub goal: GoalId,
    pub todo: TodoId,
    /// All its editable fields from now on.
    pub terms: Box<TodoTerms>,
}

impl Apply for TodoEdited {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        revise(fold, &self.goal, &self.todo, |todo| {
            todo.terms.clone_from(&self.terms);
            todo.attempts = Attempts::default();
        })
    }
}
