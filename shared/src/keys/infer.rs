//! Finds the scheme behind an existing book.

use shakmaty::{Chess, Move, Position};

use super::{
    CastlingMove, DeviceKey, EnPassant, FirstSquare, Keys, Player, Scheme, Table, scheme::State,
};
use crate::{error_enum, packed_move::PackedMove};

/// Every scheme is tried on this many keys, and only the promising ones on the rest.
const SAMPLE: usize = 64;

/// What a book shows of its scheme.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// Positions with their keys.
    pub keys: Vec<(Chess, DeviceKey)>,
    /// Castling moves with their codes.
    pub castlings: Vec<(Move, PackedMove)>,
}

error_enum! {
    /// Why no scheme was found.
    #[derive(Debug)]
    pub enum NoScheme {
        NoEvidence = "keys-no-evidence",
        Unrelated = "keys-unrelated",
        Contradicted { closest: Scheme, right: usize, total: usize } = "keys-contradicted",
    }
}

/// A key, taken apart so that trying a scheme costs a few look-ups.
struct Sample {
    /// The key less its pieces, for each [`Scheme::layout`].
    rest: [u32; 4],
    state: State,
}

impl Evidence {
    /// The keys that reproduce all the evidence. `adjust` sets whatever the user has fixed in a
    /// candidate. Of the schemes that fit, the one nearest the default is taken.
    pub fn infer(
        &self,
        table: Option<Table>,
        adjust: impl Fn(Scheme) -> Scheme,
    ) -> Result<Keys, NoScheme> {
        if self.keys.is_empty() {
            return Err(NoScheme::NoEvidence);
        }
        let values = table.as_ref().unwrap_or_else(|| Table::polyglot());
        let sample = |(position, key): &(Chess, DeviceKey)| Sample {
            rest: layouts().map(|scheme| key.0 ^ scheme.pieces(values, position.board())),
            state: State::of(position),
        };
        let samples: Vec<Sample> = self.keys.iter().map(sample).collect();
        let score = |scheme: &Scheme, step: usize| {
            let fits = |s: &&Sample| scheme.rest(values, &s.state) == s.rest[scheme.layout()];
            samples.iter().step_by(step).filter(fits).count()
        };

        let step = samples.len().div_ceil(SAMPLE);
        let mut tried = rustc_hash::FxHashSet::default();
        let mut schemes: Vec<(Scheme, usize)> =
            candidates().map(adjust).map(|scheme| (scheme, score(&scheme, step))).collect();
        let lead = schemes.iter().map(|&(_, right)| right).max().unwrap_or(0);
        if lead == 0 {
            return Err(NoScheme::Unrelated);
        }
        schemes.retain(|(scheme, right)| *right == lead && tried.insert(*scheme));
        for (scheme, right) in &mut schemes {
            let castlings =
                self.castlings.iter().filter(|&&(m, code)| scheme.castling_move.code(m) == code);
            *right = score(scheme, 1) + castlings.count();
        }

        schemes.sort_by_key(|&(_, right)| std::cmp::Reverse(right));
        let ((scheme, right), total) = (schemes[0], samples.len() + self.castlings.len());
        if right < total {
            return Err(NoScheme::Contradicted { closest: scheme, right, total });
        }
        let rivals = schemes[1..].iter().filter(|rival| rival.1 == total).map(|rival| rival.0);
        Ok(Keys { table, scheme, rivals: rivals.collect() })
    }
}

/// A scheme for each [`Scheme::layout`], in that order.
fn layouts() -> [Scheme; 4] {
    std::array::from_fn(|layout| Scheme {
        first_color: Player::ALL[layout / 2],
        first_square: FirstSquare::ALL[layout % 2],
        ..Scheme::default()
    })
}

/// Every reading of the manual, and Polyglot's, with the likelier ones first.
fn candidates() -> impl Iterator<Item = Scheme> {
    let orders = (0..256u16)
        .map(|digits| [6, 4, 2, 0].map(|shift| digits >> shift & 3))
        .filter(|order| (0..4).all(|place| order.contains(&place)));
    let castlings: Vec<[u16; 4]> = orders
        .flat_map(|order| [777, 776, 768].map(|first| order.map(|place| first + place)))
        .collect();
    let mut all = vec![Scheme::default(), Scheme::POLYGLOT];
    for layout in layouts() {
        for turn in [Player::Black, Player::White] {
            for &castling in &castlings {
                for &en_passant in EnPassant::ALL {
                    let indices = if en_passant == EnPassant::Never { 1 } else { 3 };
                    all.extend([768, 769, 772][..indices].iter().map(|&en_passant_index| Scheme {
                        turn,
                        castling,
                        en_passant,
                        en_passant_index,
                        ..layout
                    }));
                }
            }
        }
    }
    all.into_iter().flat_map(|scheme| {
        CastlingMove::ALL.iter().map(move |&castling_move| Scheme { castling_move, ..scheme })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::Line;

    fn table(seed: u64) -> Option<Table> {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..Table::LEN).map(|_| random.u32(..)).collect::<Vec<_>>().try_into().ok()
    }

    fn evidence(keys: &Keys, games: &[&str]) -> Evidence {
        let mut evidence = Evidence::default();
        for game in games {
            for (position, m) in game.parse::<Line>().unwrap().steps() {
                evidence.keys.push((position.clone(), keys.key(&position)));
                evidence.castlings.extend(m.is_castle().then(|| (m, keys.code(m))));
            }
        }
        evidence
    }

    const GAMES: [&str; 3] = [
        "e4 Nf6 e5 d5 Nf3 e6 Be2 Be7 O-O O-O d4",
        "Nf3 Nf6 Rg1 Rg8 Nc3 Nc6 Rb1 Rb8 e4",
        "e4 e6 e5 Qe7 d4 Nc6 Nf3 b6 a3 Qxa3 Nxa3 Bb7 Nc4 a6 h3 Nxd4 Nxd4 Rb8 Be3",
    ];

    #[test]
    fn any_scheme_is_found_again() {
        let all: Vec<Scheme> = candidates().collect();
        let mut random = fastrand::Rng::with_seed(2);
        for seed in 0..12 {
            let scheme = all[random.usize(..all.len())];
            let truth = Keys { table: table(seed), scheme, rivals: vec![] };
            let found = evidence(&truth, &GAMES).infer(table(seed), |scheme| scheme).unwrap();
            assert!(found.scheme == scheme || found.rivals.contains(&scheme), "{scheme}");
            assert_eq!(found.scheme.castling, scheme.castling);
            assert_eq!(found.scheme.castling_move, scheme.castling_move);
        }
    }

    #[test]
    fn what_a_book_leaves_open_is_said() {
        let truth = Keys { table: table(1), ..Keys::default() };
        let found = evidence(&truth, &["e4 c5 Nf3 d6"]).infer(table(1), |scheme| scheme).unwrap();
        assert_eq!(found.scheme, Scheme::default());
        let open = found.undetermined().iter().map(|one| format!("{one}; ")).collect::<String>();
        assert!(
            open.contains("--key-castling (24 orders)") && open.contains("e8g8 or e8h8"),
            "{open}"
        );
        assert!(!open.contains("--key-turn") && !open.contains("always"), "{open}");
        let certain = |line: &str| found.is_certain(&line.parse::<Line>().unwrap().end(), None);
        assert!(certain("d4 d5") && !certain("e4 e5 Ke2") && !certain("e4 a6 e5 d5"));
    }

    #[test]
    fn another_table_and_a_wrong_row_are_told_apart() {
        let mut rows = evidence(&Keys { table: table(1), ..Keys::default() }, &GAMES);
        assert!(matches!(rows.infer(table(2), |scheme| scheme), Err(NoScheme::Unrelated)));
        rows.keys[3].1.0 ^= 1;
        let outcome = rows.infer(table(1), |scheme| scheme);
        assert!(
            matches!(outcome, Err(NoScheme::Contradicted { right: 40, total: 41, .. })),
            "{outcome:?}"
        );
    }
}
