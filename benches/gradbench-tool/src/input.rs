//! Reading the fields of a JSON object, with errors that name the field.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Copy)]
pub struct Fields<'a>(&'a Map<String, Value>);

impl<'a> Fields<'a> {
    pub fn of(description: &str, value: &'a Value) -> Result<Self, String> {
        let fields = value.as_object().map(Self);
        fields.ok_or_else(|| format!("{description} must be an object"))
    }

    pub fn raw(self, name: &str) -> Result<&'a Value, String> {
        let value = self.0.get(name);
        value.ok_or_else(|| format!("missing field `{name}`"))
    }

    pub fn get<T: Deserialize<'a>>(self, name: &str) -> Result<T, String> {
        T::deserialize(self.raw(name)?).map_err(|error| format!("field `{name}`: {error}"))
    }

    pub fn count(self, name: &str, minimum: usize) -> Result<usize, String> {
        let count = self.get(name)?;
        if count < minimum {
            return Err(format!("`{name}` is {count}, expected at least {minimum}"));
        }
        Ok(count)
    }

    /// A count that the time or the memory grows with, out of all proportion to the message.
    pub fn bounded_count(self, name: &str, maximum: usize) -> Result<usize, String> {
        let count = self.count(name, 1)?;
        if count > maximum {
            return Err(format!("`{name}` is {count}, expected at most {maximum}"));
        }
        Ok(count)
    }

    pub fn object(self, name: &str) -> Result<Self, String> {
        Self::of(&format!("`{name}`"), self.raw(name)?)
    }

    pub fn nonempty<T: Deserialize<'a>>(self, name: &str) -> Result<Vec<T>, String> {
        let items: Vec<T> = self.get(name)?;
        if items.is_empty() {
            return Err(format!("`{name}` is empty"));
        }
        Ok(items)
    }

    pub fn vector<T: Deserialize<'a>>(self, name: &str, length: usize) -> Result<Vec<T>, String> {
        let vector: Vec<T> = self.get(name)?;
        check_length(name, vector.len(), length)?;
        Ok(vector)
    }

    pub fn array<const N: usize>(self, name: &str) -> Result<[f64; N], String> {
        let vector = self.vector(name, N)?;
        Ok(std::array::from_fn(|i| vector[i]))
    }

    /// The entries of a matrix, row after row.
    pub fn matrix(self, name: &str, height: usize, width: usize) -> Result<Vec<f64>, String> {
        let rows: Vec<Vec<f64>> = self.get(name)?;
        check_length(name, rows.len(), height)?;
        flatten(name, &rows, width)
    }
}

/// Joins the rows of the field `name`, each of which must have `width` entries.
pub fn flatten(name: &str, rows: &[Vec<f64>], width: usize) -> Result<Vec<f64>, String> {
    for (index, row) in rows.iter().enumerate() {
        check_length(&format!("{name}[{index}]"), row.len(), width)?;
    }
    Ok(rows.concat())
}

pub fn check_length(name: &str, found: usize, expected: usize) -> Result<(), String> {
    if found != expected {
        return Err(format!("`{name}` has length {found}, expected {expected}"));
    }
    Ok(())
}
