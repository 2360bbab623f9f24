//! Opening books and their file formats.
