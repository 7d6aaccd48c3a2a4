//! The source of a program's random choices. They can be recorded and replayed, which is how `stress` shrinks an input.

/// How far a replay may go past its usual length with zeros.
const SPARE_CHOICES: usize = 1000;

pub struct Random {
    stream: fastrand::Rng,
    /// Choices that take the place of the stream's, and how many are made before it takes over.
    script: Option<(Vec<u64>, usize)>,
    record: Option<Vec<u64>>,
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random { stream: fastrand::Rng::with_seed(seed), script: None, record: None }
    }

    /// The same stream, with a record of its choices.
    pub fn recording(seed: u64) -> Random {
        Random { record: Some(Vec::new()), ..Random::new(seed) }
    }

    /// Makes these choices, each cut down to what is on offer, and then the first every time. A program that draws
    /// until it is content might never stop, so chance takes over some way after `most` choices.
    pub fn replaying(choices: Vec<u64>, most: usize) -> Random {
        Random { script: Some((choices, most + SPARE_CHOICES)), ..Random::recording(0) }
    }

    /// One of `0..count`, which must not be empty. A smaller number should stand for a simpler result.
    pub fn below(&mut self, count: u64) -> u64 {
        let made = self.record.as_ref().map_or(0, Vec::len);
        let choice = match &self.script {
            Some((choices, most)) if made < *most => choices.get(made).map_or(0, |&choice| choice.min(count - 1)),
            _ => self.stream.u64(0..count),
        };
        self.record.iter_mut().for_each(|record| record.push(choice));
        choice
    }

    /// A seed for another stream. This one goes on as if it had not been asked.
    pub fn seed(&self) -> u64 {
        self.stream.get_seed()
    }

    /// The choices that have been recorded.
    pub fn take_record(&mut self) -> Vec<u64> {
        self.record.take().unwrap_or_default()
    }
}
