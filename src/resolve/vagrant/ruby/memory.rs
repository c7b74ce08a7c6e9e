//! Variables, lists and hashes, kept so that what one arm of a branch wrote can be taken back.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    Global(usize),
    Allocated(usize),
}

pub type Entries = Vec<(Value, Value)>;
pub type Writes = BTreeMap<Cell, Stored>;

#[derive(Clone)]
pub enum Stored {
    /// A variable's value, or the unknown that a list or a hash has become.
    Value(Value),
    Items(Rc<Vec<Value>>),
    Entries(Rc<Entries>),
}

struct Trial {
    /// Cells from this one on belong to the arm alone.
    first_own: Cell,
    overwritten: Writes,
}

#[derive(Default)]
pub struct Memory {
    allocated: Vec<Stored>,
    globals: Vec<Stored>,
    global_names: HashMap<String, Cell>,
    trials: Vec<Trial>,
}

impl Memory {
    pub fn allocate(&mut self, stored: Stored) -> Cell {
        self.allocated.push(stored);
        Cell::Allocated(self.allocated.len() - 1)
    }

    /// The cell that will be allocated next. Those before it exist now.
    pub fn next_cell(&self) -> Cell {
        Cell::Allocated(self.allocated.len())
    }

    pub fn global(&self, name: &str) -> Option<Cell> {
        self.global_names.get(name).copied()
    }

    pub fn add_global(&mut self, name: &str) -> Cell {
        let cell = Cell::Global(self.globals.len());
        self.globals.push(Stored::Value(Value::Nil));
        self.global_names.insert(name.to_owned(), cell);
        cell
    }

    pub fn get(&self, cell: Cell) -> &Stored {
        match cell {
            Cell::Global(index) => &self.globals[index],
            Cell::Allocated(index) => &self.allocated[index],
        }
    }

    fn replace(&mut self, cell: Cell, stored: Stored) -> Stored {
        let place = match cell {
            Cell::Global(index) => &mut self.globals[index],
            Cell::Allocated(index) => &mut self.allocated[index],
        };
        std::mem::replace(place, stored)
    }

    pub fn set(&mut self, cell: Cell, stored: Stored) {
        let old = self.replace(cell, stored);
        if let Some(trial) = self.trials.last_mut().filter(|trial| cell < trial.first_own) {
            trial.overwritten.entry(cell).or_insert(old);
        }
    }

    pub fn begin_trial(&mut self) {
        self.trials.push(Trial { first_own: self.next_cell(), overwritten: Writes::new() });
    }

    /// Undoes the writes since `begin_trial`, and gives them.
    pub fn take_back(&mut self) -> Writes {
        let overwritten = self.trials.pop().map(|trial| trial.overwritten).unwrap_or_default();
        overwritten.into_iter().map(|(cell, old)| (cell, self.replace(cell, old))).collect()
    }
}
