//! Seeded synthetic games.
