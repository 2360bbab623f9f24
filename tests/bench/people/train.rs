//! The second step in making the built-in model of people: fits it to what `label.rs` wrote.
//!
//! It minimises cross-entropy by AdamW, on one thread and from a fixed seed. One more input says
//! whether a label is a person's or a teacher's, so that the teachers lend their knowledge of chess
//! but not their quirks. The file that is written has that input set to people.
//! `docs/people.md` has the commands.

mod vectors;

use std::{
    array,
    cell::OnceCell,
    error::Error,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use clap::Parser;
use fastrand::Rng;
use rustc_hash::FxHashMap;
use shakmaty::{Chess, Position};
use tabiya_shared::{
    people::{Design, Model},
    position::{PositionId, parse_fen, ply},
};
use vectors::{add, dot};

const DESIGN: Design = Design::DEEP;
const THEMES: usize = DESIGN.themes;
const HIDDEN: usize = DESIGN.hidden;
const HEAD: usize = DESIGN.head;
const BATCH: usize = 512;
/// The score of a move whose error is smaller is corrected only now and then, and by this much.
const SMALL_ERROR: f32 = 0.008;
/// The two facts that say whose turn it is. Each layout has one of them.
const TURNS: std::ops::Range<usize> = 768..770;

#[derive(Parser)]
struct Args {
    /// What `people-label` wrote
    labels: PathBuf,
    #[arg(long)]
    out: PathBuf,
    /// How many batches to learn from
    #[arg(long)]
    steps: usize,
    #[arg(long, default_value_t = 0.004)]
    rate: f32,
    #[arg(long, default_value_t = 0.03)]
    decay: f32,
    /// The part of each batch that is people's moves
    #[arg(long, default_value_t = 0.3)]
    played: f32,
}

struct Example {
    position: Chess,
    /// The rating's two inputs, and 1 for a person or 0 for a teacher.
    inputs: [f32; 3],
    shares: Box<[(u8, f32)]>,
    features: OnceCell<Features>,
}

struct Features {
    layout: Vec<u16>,
    moves: Vec<[u16; DESIGN.traits]>,
}

#[derive(Default)]
struct Examples {
    played: Vec<Example>,
    taught: Vec<Example>,
    held_out_played: Vec<Example>,
    held_out_taught: Vec<Example>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    let mut random = Rng::with_seed(1);
    let Examples { mut played, mut taught, held_out_played, held_out_taught } =
        read(&args.labels, &mut random)?;
    eprintln!("{} moves of people and {} labels of teachers", played.len(), taught.len());
    let mut net = Net::new(&mut random);
    let people = (BATCH as f32 * args.played) as usize;
    for step in 0..args.steps {
        for (examples, count) in [(&mut played, people), (&mut taught, BATCH - people)] {
            for index in step * count..(step + 1) * count {
                // Each pass is a shuffle, made as it goes.
                let place = index % examples.len();
                let drawn = random.usize(place..examples.len());
                examples.swap(place, drawn);
                net.pass(&examples[place], Some(&mut random));
            }
        }
        let done = step as f32 / args.steps as f32;
        let rate = args.rate * (step as f32 / 200.0).min(1.0) * (1.25 * (1.0 - done)).min(1.0);
        // The last steps see the weights as the file will round them.
        net.update(Update { rate, decay: args.decay, rounds: done > 0.92 });
        if (step + 1) % args.steps.div_ceil(10) == 0 || step + 1 == args.steps {
            let mut bits = |examples: &[Example]| {
                examples.iter().map(|one| net.pass(one, None)).sum::<f32>() / examples.len() as f32
            };
            let (people, teachers) = (bits(&held_out_played), bits(&held_out_taught));
            eprintln!("{:6}: {people:.4} bits from people, {teachers:.4} from teachers", step + 1);
            fs::write(&args.out, net.file())?;
        }
    }
    Ok(())
}

fn read(labels: &Path, random: &mut Rng) -> Result<Examples, Box<dyn Error>> {
    let mut examples = Examples::default();
    let mut games = FxHashMap::<PositionId, u32>::default();
    for line in BufReader::new(File::open(labels)?).lines() {
        let line = line?;
        let mut fields = line.split('\t');
        let mut field = || fields.next().ok_or("a line is cut short");
        let (source, rating, position) = (field()?, field()?.parse()?, parse_fen(field()?)?);
        let share = |field: &str| {
            let (index, share) = field.split_once(':')?;
            Some((index.parse().ok()?, share.parse().ok()?))
        };
        let shares = fields.map(share).collect::<Option<_>>().ok_or("a share is malformed")?;
        let (id, ply) = (PositionId::of(&position), ply(&position));
        let set = match source {
            "teacher" if id.0 % 128 == 0 => &mut examples.held_out_taught,
            "teacher" => &mut examples.taught,
            "held-out" if (4..20).contains(&ply) && random.u8(..4) == 0 => {
                &mut examples.held_out_played
            }
            "played" => {
                // The commonest positions and the middlegame are thinned out.
                let games = games.entry(id).or_default();
                *games += 1;
                let kept =
                    (100.0 / *games as f32).sqrt().min(1.0) * if ply < 24 { 1.0 } else { 0.4 };
                if random.f32() > kept {
                    continue;
                }
                &mut examples.played
            }
            _ => continue,
        };
        let [weaker, stronger] = Model::rating_inputs(rating);
        let inputs = [weaker, stronger, f32::from(source != "teacher")];
        set.push(Example { position, inputs, shares, features: OnceCell::new() });
    }
    Ok(examples)
}

/// A matrix with rows of `N`, and what Adam keeps for it.
struct Layer<const N: usize> {
    rows: Vec<[f32; N]>,
    gradients: Vec<[f32; N]>,
    /// The weights before rounding, and the running means of the gradients and of their squares.
    state: [Vec<f32>; 3],
}

#[derive(Clone, Copy)]
struct Update {
    rate: f32,
    decay: f32,
    rounds: bool,
}

impl<const N: usize> Layer<N> {
    fn new(rows: usize, spread: f32, random: &mut Rng) -> Self {
        let mut weight = |_| (2.0 * random.f32() - 1.0) * spread;
        let weights: Vec<[f32; N]> = (0..rows).map(|_| array::from_fn(&mut weight)).collect();
        let state = [weights.concat(), vec![0.0; rows * N], vec![1e-4; rows * N]];
        Layer { rows: weights, gradients: vec![[0.0; N]; rows], state }
    }

    /// Notes the gradient of a row that was added to some sums `factor` times, and returns that of
    /// the factor.
    #[inline(always)]
    fn back(&mut self, row: usize, factor: f32, errors: &[f32; N]) -> f32 {
        add(&mut self.gradients[row], factor, errors);
        dot(&self.rows[row], errors)
    }

    fn update(&mut self, Update { rate, decay, rounds }: Update) {
        let [exact, means, squares] = &mut self.state;
        let state = exact.iter_mut().zip(means).zip(squares);
        let live = self.rows.as_flattened_mut().iter_mut().zip(self.gradients.as_flattened_mut());
        let most = 127.0 * DESIGN.step;
        for ((weight, gradient), ((exact, mean), square)) in live.zip(state) {
            // The tiny terms keep the means of unused weights from becoming subnormal, and slow.
            *mean = 0.9 * *mean + 0.1 * *gradient + 1e-20;
            *square = 0.998 * *square + 0.002 * *gradient * *gradient + 1e-9;
            *exact -= rate * (*mean / square.sqrt() + decay * *exact);
            *exact = exact.clamp(-most, most);
            let rounded = (*exact / DESIGN.step).round_ties_even() * DESIGN.step;
            *weight = if rounds { rounded } else { *exact };
            *gradient = 0.0;
        }
    }
}

/// The places of the values that are above zero, found without branching on each.
#[inline(always)]
fn active<const N: usize>(values: &[f32; N]) -> impl Iterator<Item = usize> + use<N> {
    let (mut places, mut count) = ([0_u8; N], 0);
    for (place, &value) in values.iter().enumerate() {
        places[count % N] = place as u8;
        count += usize::from(value > 0.0);
    }
    places.into_iter().take(count).map(usize::from)
}

/// The matrices of [`Model`], under the names that its formulas give them.
struct Net {
    own: Layer<1>,
    facts: Layer<THEMES>,
    themed: Layer<THEMES>,
    inputs: Layer<THEMES>,
    /// Transposed, so that a hidden unit that is off costs nothing on the way back.
    expand: Layer<THEMES>,
    contract: Layer<THEMES>,
    context: Layer<HEAD>,
    embeddings: Layer<HEAD>,
    head: Layer<HEAD>,
}

/// What the way back needs to know of a move.
struct Scored {
    first: f32,
    sums: [f32; HEAD],
    outputs: [f32; HEAD],
    score: f32,
}

impl Net {
    fn new(random: &mut Rng) -> Net {
        let [own, facts, themed, _, _, contract, context, embeddings, head] =
            DESIGN.shapes().map(|(rows, _)| rows);
        Net {
            own: Layer::new(own, 0.0, random),
            facts: Layer::new(facts, 0.08, random),
            themed: Layer::new(themed, 0.03, random),
            inputs: Layer::new(3, 0.03, random),
            expand: Layer::new(HIDDEN, 0.15, random),
            contract: Layer::new(contract, 0.05, random),
            context: Layer::new(context, 0.05, random),
            embeddings: Layer::new(embeddings, 0.1, random),
            head: Layer::new(head, 0.2, random),
        }
    }

    fn update(&mut self, update: Update) {
        let Net { own, facts, themed, inputs, expand, contract, context, embeddings, head } = self;
        own.update(update);
        [facts, themed, inputs].into_iter().for_each(|layer| layer.update(update));
        embeddings.update(update);
        // Every example moves all of a dense layer's weights, so its steps are smaller.
        let dense = Update { rate: 0.35 * update.rate, ..update };
        [expand, contract].into_iter().for_each(|layer| layer.update(dense));
        [context, head].into_iter().for_each(|layer| layer.update(dense));
    }

    /// The divergence from an example's label in bits. With `random`, it also adds the gradients.
    fn pass(&mut self, example: &Example, random: Option<&mut Rng>) -> f32 {
        let Example { position, inputs, shares, features } = example;
        let Features { layout, moves } = features.get_or_init(|| Features {
            layout: DESIGN.layout(position),
            moves: DESIGN.traits(position, &position.legal_moves()),
        });
        let mut themes = [0.0; THEMES];
        layout.iter().for_each(|&fact| add(&mut themes, 1.0, &self.facts.rows[usize::from(fact)]));
        inputs.iter().zip(&self.inputs.rows).for_each(|(&input, row)| add(&mut themes, input, row));
        let themes = themes.map(tanh);
        let hidden: [f32; HIDDEN] = array::from_fn(|unit| dot(&self.expand.rows[unit], &themes));
        let (mut mixed, mut context) = (themes, [0.0; HEAD]);
        for unit in active(&hidden) {
            add(&mut mixed, hidden[unit], &self.contract.rows[unit]);
            add(&mut context, hidden[unit], &self.context.rows[unit]);
        }
        let scored: Vec<Scored> =
            moves.iter().map(|one| self.score(one, &mixed, context)).collect();
        let top = scored.iter().map(|one| one.score).fold(f32::MIN, f32::max);
        let mut errors: Vec<f32> = scored.iter().map(|one| (one.score - top).exp()).collect();
        let total: f32 = errors.iter().sum();
        errors.iter_mut().for_each(|error| *error /= total);
        let Some(random) = random else {
            let shares = shares.iter().filter(|one| one.1 > 0.0);
            return shares
                .map(|&(at, share)| share * (share / errors[usize::from(at)]).log2())
                .sum();
        };
        shares.iter().for_each(|&(at, share)| errors[usize::from(at)] -= share);

        let (mut mixed_errors, mut context_errors) = ([0.0; THEMES], [0.0; HEAD]);
        for ((traits, one), error) in moves.iter().zip(&scored).zip(errors) {
            if error.abs() < SMALL_ERROR * random.f32() {
                continue;
            }
            let error = error.abs().max(SMALL_ERROR).copysign(error);
            add(&mut self.head.gradients[HEAD], error, &one.outputs);
            let output_errors = array::from_fn(|unit| {
                if one.outputs[unit] > 0.0 { error * self.head.rows[HEAD][unit] } else { 0.0 }
            });
            let mut sum_errors = [0.0; HEAD];
            for unit in active(&one.sums) {
                sum_errors[unit] = self.head.back(unit, one.sums[unit], &output_errors);
            }
            add(&mut context_errors, 1.0, &sum_errors);
            let error = error + self.embeddings.back(self.own.rows.len(), one.first, &sum_errors);
            for value in traits.map(usize::from) {
                add(&mut self.embeddings.gradients[value], 1.0, &sum_errors);
                self.own.gradients[value][0] += error;
            }
            for &value in &traits[..DESIGN.themed_traits] {
                add(&mut self.themed.gradients[usize::from(value)], error, &mixed);
                add(&mut mixed_errors, error, &self.themed.rows[usize::from(value)]);
            }
        }
        let mut errors = mixed_errors;
        for unit in active(&hidden) {
            let error = self.contract.back(unit, hidden[unit], &mixed_errors)
                + self.context.back(unit, hidden[unit], &context_errors);
            add(&mut self.expand.gradients[unit], error, &themes);
            add(&mut errors, error, &self.expand.rows[unit]);
        }
        let errors = array::from_fn(|theme| errors[theme] * (1.0 - themes[theme] * themes[theme]));
        for &fact in layout {
            add(&mut self.facts.gradients[usize::from(fact)], 1.0, &errors);
        }
        for (gradients, &input) in self.inputs.gradients.iter_mut().zip(inputs) {
            add(gradients, input, &errors);
        }
        0.0
    }

    #[inline(always)]
    fn score(&self, traits: &[u16], mixed: &[f32; THEMES], mut sums: [f32; HEAD]) -> Scored {
        let mut first = 0.0;
        for &value in traits {
            first += self.own.rows[usize::from(value)][0];
            add(&mut sums, 1.0, &self.embeddings.rows[usize::from(value)]);
        }
        for &value in &traits[..DESIGN.themed_traits] {
            first += dot(&self.themed.rows[usize::from(value)], mixed);
        }
        add(&mut sums, first, &self.embeddings.rows[self.own.rows.len()]);
        let mut outputs = [0.0; HEAD];
        let sums = sums.map(|sum| sum.max(0.0));
        for (&sum, row) in sums.iter().zip(&self.head.rows) {
            add(&mut outputs, sum, row);
        }
        let outputs = outputs.map(|output| output.max(0.0));
        Scored { first, sums, outputs, score: first + dot(&self.head.rows[HEAD], &outputs) }
    }

    fn file(&self) -> Vec<u8> {
        let mut facts = self.facts.rows.clone();
        facts[TURNS].iter_mut().for_each(|row| add(row, 1.0, &self.inputs.rows[2]));
        let column = |theme| self.expand.rows.iter().map(move |row: &[f32; THEMES]| row[theme]);
        let matrices = [
            self.own.rows.concat(),
            facts.concat(),
            self.themed.rows.concat(),
            self.inputs.rows[..2].concat(),
            (0..THEMES).flat_map(column).collect(),
            self.contract.rows.concat(),
            self.context.rows.concat(),
            self.embeddings.rows.concat(),
            self.head.rows.concat(),
        ];
        let weights = matrices.into_iter().flatten();
        let steps = weights.map(|weight| ((weight / DESIGN.step).round() as i8).cast_unsigned());
        b"TABIYAM".iter().copied().chain([DESIGN.version]).chain(steps).collect()
    }
}

/// Lambert's continued fraction, which is within 0.0001 and can be vectorised.
fn tanh(x: f32) -> f32 {
    let x = x.clamp(-4.97, 4.97);
    let square = x * x;
    x * (135_135.0 + square * (17_325.0 + square * (378.0 + square)))
        / (135_135.0 + square * (62_370.0 + square * (3_150.0 + square * 28.0)))
}
