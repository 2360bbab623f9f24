//! The stores that schedules start from, and the right answers.
//!
//! Counts come from the PGN itself. Analyses, releases, edits and books come from one store that
//! was filled with no fault.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
};

use serde_json::{Value, json};

use super::{
    Daemon, Finding, Fixture, Item, Machine, Program, Tree, fixture,
    games::Game,
    item::Holdings,
    question::{Question, Topic},
};

/// What all the schedules of one program share.
pub struct Reference {
    pub(super) program: Program,
    pub(super) fixture: Fixture,
    /// The fixture after the program has opened its store, and has replaced its backup.
    pub(super) migrated: Tree,
    /// A disk on which every item has been added.
    pub(super) full: Tree,
    pub(super) questions: Vec<Question>,
    sources: Vec<BTreeMap<String, Game>>,
    /// The answers of the full store, by request.
    answers: HashMap<String, Value>,
}

impl Reference {
    /// Prepares the stores with `program`.
    pub fn new(program: Program) -> Result<Reference, Finding> {
        let fixture = Fixture::read();
        let machine = Machine::new(&program, &fixture.tree);
        let run = |line: &str| {
            machine.run(line).map(|ended| assert!(ended.is_done(), "{line}: {}", ended.log))
        };
        run("ingest --min-games 1")?;
        machine.alter(|top| fs::remove_dir_all(top.join("store/set-aside")).unwrap());
        run("store backup backup.tar")?;
        let migrated = machine.tree();

        let daemon = Daemon::start(&machine, "store")?.expect("a daemon starts");
        for item in Item::all().filter(|item| item.source_name().is_none()) {
            match (item, item.command()) {
                (Item::Release(0), _) => {}
                (_, Some(line)) => run(&line)?,
                _ => drop(daemon.ask(&item.request(fixture.book()).unwrap())?.unwrap()),
            }
        }
        let sources = fixture::sources(&fixture.tree);
        let questions = fixture::questions(&sources, fixture.book());
        let mut answers = HashMap::new();
        for question in questions.iter().filter(|one| matches!(one.topic, Topic::Item(..))) {
            let answer = question.essence(&daemon.ask(&question.request)?.unwrap());
            assert!(!answer.is_null(), "{} shows nothing of its item", question.request);
            answers.insert(question.request.clone(), answer);
        }
        daemon.stop()?;
        fs::remove_dir_all(machine.path("store")).unwrap();
        Ok(Reference {
            program,
            fixture,
            migrated,
            full: machine.tree(),
            questions,
            sources,
            answers,
        })
    }

    /// What the fixture's store holds.
    pub(super) fn holdings(&self) -> Holdings {
        let output = self.fixture.answers[&Question::output(1).request].clone();
        Holdings { items: Fixture::ITEMS.into(), outputs: [(1, output)].into() }
    }

    /// The distinct games in `held`.
    pub(super) fn games(&self, held: &Holdings) -> BTreeMap<&String, &Game> {
        let sources = self.sources.iter().enumerate();
        sources
            .filter(|(n, _)| held.items.contains(&Item::Games(*n)))
            .flat_map(|(_, games)| games)
            .collect()
    }

    /// The [essence](Question::essence) of the right answer for a store that holds `held`.
    pub(super) fn answer(&self, question: &Question, held: &Holdings) -> Value {
        match &question.topic {
            Topic::Counts(query) => query.answer(self.games(held).into_values()),
            Topic::Sources => {
                let games =
                    |item| if let Item::Games(n) = item { self.sources[n].len() } else { 0 };
                let row = |&item: &Item| Some((item.source_name()?, json!(games(item))));
                held.items.iter().filter_map(row).collect()
            }
            Topic::Item(item, _) if held.items.contains(item) => {
                self.answers[&question.request].clone()
            }
            Topic::Item(..) => Value::Null,
            Topic::Output(run) => held.outputs.get(run).cloned().unwrap_or_default(),
        }
    }
}
