//! Engine analyses, each searched once and then kept.
