//! Data as JSON. The type decides the shape, since an empty map does not show what its keys would be.

use serde_json::Value as Json;

use super::Data;

/// How the values of one type are written.
#[derive(Clone, Debug)]
pub enum JsonShape {
    /// A number, a boolean or a string.
    Scalar,
    /// A list, as an array.
    Items(Box<JsonShape>),
    /// A tuple, as an array.
    Fields(Vec<JsonShape>),
    /// A map with string keys, as an object.
    Object(Box<JsonShape>),
    /// Any other map, as an array of pairs.
    Pairs(Box<[JsonShape; 2]>),
}

impl JsonShape {
    /// The data must be of the type that the shape was made from.
    pub fn write(&self, data: &Data) -> Json {
        match (self, data) {
            (JsonShape::Scalar, Data::Int(number)) => Json::from(*number),
            (JsonShape::Scalar, Data::Bool(truth)) => Json::from(*truth),
            (JsonShape::Scalar, other) => Json::from(other.to_string()),
            (JsonShape::Items(shape), Data::List(items)) => items.iter().map(|item| shape.write(item)).collect(),
            (JsonShape::Fields(shapes), Data::Tuple(fields)) => {
                shapes.iter().zip(fields).map(|(shape, field)| shape.write(field)).collect()
            }
            (JsonShape::Object(shape), Data::Map(entries)) => {
                Json::Object(entries.iter().map(|(key, value)| (key.to_string(), shape.write(value))).collect())
            }
            (JsonShape::Pairs(shapes), Data::Map(entries)) => {
                entries.iter().map(|(key, value)| vec![shapes[0].write(key), shapes[1].write(value)]).collect()
            }
            _ => unreachable!("the data and the shape come from one type"),
        }
    }
}
