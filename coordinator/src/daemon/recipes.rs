//! The recipes that a daemon was started with.

use std::{collections::BTreeMap, sync::Arc};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;

use crate::{
    error::Result,
    jobs::Hub,
    operations::{flags::Recipe, releases::Rebuild},
    store::Store,
};

#[derive(Clone)]
pub struct Recipes {
    store: Store,
    hub: Hub,
    by_name: Arc<Mutex<BTreeMap<String, Recipe>>>,
}

impl Recipes {
    pub fn new(store: &Store, hub: &Hub) -> Recipes {
        Recipes { store: store.clone(), hub: hub.clone(), by_name: Arc::default() }
    }

    /// From here on, no rebuild from an earlier version of these recipes becomes current.
    pub fn adopt(&self, recipes: &[Recipe]) -> Result<()> {
        for recipe in recipes {
            recipe.adopt(&self.store, recipe.rebuild(Utc::now()).ok().as_ref())?;
            self.by_name.lock().insert(recipe.name.clone(), recipe.clone());
        }
        Ok(())
    }

    /// The run of the recipe `name` for the time `due`, with its files as they are now.
    pub fn request(&self, name: &str, due: DateTime<Utc>) -> Result<Rebuild> {
        let recipe = self
            .by_name
            .lock()
            .get(name)
            .cloned()
            .ok_or_else(|| error!(NotFound, "no-such-recipe", name))?;
        recipe.keys.require_engine(&self.hub)?;
        let request = recipe.rebuild(due)?;
        recipe.adopt(&self.store, Some(&request))?;
        Ok(request)
    }
}
