//! Enums that are spelt the same in flags, JSON and messages.

/// Declares such an enum. What follows `else` is said of a word that names none of its variants.
macro_rules! choice {
    ($(#[$attribute:meta])* $name:ident {
        $($(#[$variant_attribute:meta])* $variant:ident = $word:literal,)+
    } $(else $refusal:expr)?) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_attribute])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Every choice.
            pub const ALL: &[$name] = &[$($name::$variant),+];
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $($name::$variant => $word,)+ })
            }
        }

        $(impl std::str::FromStr for $name {
            type Err = $crate::message::Message;

            fn from_str(word: &str) -> Result<$name, Self::Err> {
                let is_meant = |one: &$name| one.to_string().eq_ignore_ascii_case(word.trim());
                $name::ALL.iter().copied().find(is_meant).ok_or_else(|| $refusal)
            }
        })?
    };
}

pub(crate) use choice;
