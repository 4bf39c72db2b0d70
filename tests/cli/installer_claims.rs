//! The claims that an installer's components make.
