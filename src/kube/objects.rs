//! The objects of some files, in the order given.

use super::controller;
use super::controller::Controller;
use super::document::{Document, Omissions};
use super::object::Object;
use crate::model::Replicas;
use crate::source::Failure;

#[derive(Clone, Debug, Default)]
pub struct Objects {
    pub list: Vec<Object>,
    pub omissions: Omissions,
}

impl Objects {
    pub fn add(&mut self, document: &Document) -> Result<(), Failure> {
        let Some(object) = Object::read(document) else { return Ok(()) };
        if let Some(&Controller { replicas: Replicas::Exactly(count), replicas_at, .. }) = object.controller() {
            controller::limit_replicas(count, replicas_at)?;
        }
        self.list.push(object);
        Ok(())
    }

    /// Adds what `Unread::object` gives.
    pub fn add_unread(&mut self, stand_in: Object) {
        self.list.push(stand_in);
        self.omissions.is_partial = true;
    }

    pub fn append(&mut self, other: Self) {
        // Taking the list whole spares the copy of a large dump.
        if self.list.is_empty() {
            self.list = other.list;
        } else {
            self.list.extend(other.list);
        }
        self.omissions.append(other.omissions);
    }
}
