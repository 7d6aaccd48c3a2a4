//! The state that methods keep between queries. Each method has a type of its own, which nothing else looks into.

use std::any::{Any, TypeId};

#[derive(Default)]
pub struct Caches(Vec<(TypeId, Box<dyn Any>)>);

impl Caches {
    /// The state of this type, if a method has made it.
    #[inline]
    pub fn find<T: Any>(&self) -> Option<&T> {
        self.0.iter().find(|(id, _)| *id == TypeId::of::<T>())?.1.downcast_ref()
    }

    /// The state of this type, which starts as its default.
    #[inline]
    pub fn get<T: Any + Default>(&mut self) -> &mut T {
        let index = self.0.iter().position(|(id, _)| *id == TypeId::of::<T>()).unwrap_or_else(|| self.add::<T>());
        self.0[index].1.downcast_mut().expect("a state is kept under its own type")
    }

    #[cold]
    fn add<T: Any + Default>(&mut self) -> usize {
        self.0.push((TypeId::of::<T>(), Box::<T>::default()));
        self.0.len() - 1
    }
}
