//! What a book or an almanac is prepared for: openings by name, and particular opponents.
