//! Networks of shuffles, that sort records into fields and mix fields into records.
//!
//! ```text
//! [x0 y0 x1 y1] [x2 y2 x3 y3]     ⇄     [x0 x1 x2 x3] [y0 y1 y2 y3]
//! ```
//!
//! That is the transposition of a matrix. Targets differ in which shuffles are cheap, so each method is tried:
//!
//! | Method | Each round | Rounds |
//! |---|---|---|
//! | Zipping | Riffles the first half of all elements with the second, which doubles each index modulo the last | As many as the rows have factors of two |
//! | Unzipping | Undoes that: the even elements, then the odd | As many as the columns have |
//! | Picking | Takes what a result needs from one more input | As many as it has inputs |
//!
//! Shuffles across a wide vector are slow. So each 16 bytes of it, a *block*, are loaded with records of their own, and
//! all blocks are shuffled alike.

use super::{DraftWriter, keep_live};
use limpide_ir::VectorWidth::{self, V128};
use limpide_ir::{Operand, Type, VectorOp};
use std::ops::Range;

/// The most inputs that all results together are picked from, where there is another way.
const MAX_PICKS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TransposeDirection {
    /// From records to fields.
    Sort,
    Mix,
}

#[derive(Clone, Copy)]
pub(super) enum TransposeMethod {
    Zip,
    Unzip,
    Pick,
}

#[derive(Clone, Copy)]
pub(super) struct Transposition {
    pub group: usize,
    pub direction: TransposeDirection,
    pub lane: Type,
    pub width: VectorWidth,
    /// The fields of a record, and so the number of vectors on either side.
    pub factor: usize,
    /// How many a block holds the field of. Its other lanes do not matter.
    pub records: usize,
}

/// A lane of a block of one of the inputs.
#[derive(Clone, Copy)]
struct Source {
    input: usize,
    lane: usize,
}

impl Transposition {
    fn block_lanes(self) -> usize {
        V128.lanes(self.lane)
    }

    /// The bytes of memory that the blocks of one vector of records stand for.
    pub fn pieces(self, vector: usize) -> impl Iterator<Item = Range<usize>> {
        let block_size = V128.bytes();
        let row = self.records * self.factor * self.lane.bytes() as usize;
        let start = vector * block_size;
        let length = row.saturating_sub(start).min(block_size);
        let blocks = if length == 0 {
            0
        } else {
            self.width.bytes() / block_size
        };
        (0..blocks).map(move |block| block * row + start..block * row + start + length)
    }

    fn source(self, output: usize, lane: usize) -> Option<Source> {
        let lanes = self.block_lanes();
        match self.direction {
            TransposeDirection::Sort => {
                let element = lane * self.factor + output;
                (lane < self.records).then_some(Source {
                    input: element / lanes,
                    lane: element % lanes,
                })
            }
            TransposeDirection::Mix => {
                let element = output * lanes + lane;
                (element / self.factor < self.records).then_some(Source {
                    input: element % self.factor,
                    lane: element / self.factor,
                })
            }
        }
    }

    /// The rounds that a method needs, if it applies.
    fn rounds(self, method: TransposeMethod) -> Option<u32> {
        let by_factor = self.factor.is_power_of_two().then(|| self.factor.ilog2());
        match (method, self.direction) {
            (TransposeMethod::Pick, _) => Some(1),
            (TransposeMethod::Zip, TransposeDirection::Sort) => Some(self.block_lanes().ilog2()),
            (TransposeMethod::Zip, TransposeDirection::Mix)
            | (TransposeMethod::Unzip, TransposeDirection::Sort) => by_factor,
            (TransposeMethod::Unzip, TransposeDirection::Mix) => None,
        }
    }

    /// The shuffle that does the same in each block. `pattern` numbers the lanes of one block of each operand.
    fn shuffle(self, pattern: impl Fn(usize) -> usize) -> VectorOp {
        let lanes = self.block_lanes();
        VectorOp::shuffle(self.width, self.lane, |index| {
            let source = pattern(index % lanes);
            source / lanes * self.width.lanes(self.lane) + index / lanes * lanes + source % lanes
        })
    }
}

impl DraftWriter<'_, '_> {
    /// Only the `wanted` results are sure to be right.
    pub(super) fn transpose(
        &mut self,
        job: Transposition,
        inputs: &[Operand],
        wanted: &[usize],
    ) -> Vec<Operand> {
        let method = match self.memory.methods.get(&job.group) {
            Some(&known) => known,
            None => self.cheapest_method(job, wanted),
        };
        self.memory.methods.insert(job.group, method);
        self.run_network(job, method, inputs, wanted)
    }

    fn cheapest_method(&mut self, job: Transposition, wanted: &[usize]) -> TransposeMethod {
        let mut methods = vec![TransposeMethod::Unzip, TransposeMethod::Zip];
        methods.retain(|&method| job.rounds(method).is_some());
        if methods.is_empty() || self.may_pick(job, wanted) {
            methods.insert(0, TransposeMethod::Pick);
        }
        if let [only] = methods[..] {
            return only;
        }
        let stand_in = self.out.func.new_temp(job.width.ty());
        let inputs = vec![Operand::from(stand_in); job.factor];
        let cheapest = methods.into_iter().min_by_key(|&method| {
            let start = self.out.code.len();
            let outputs = self.run_network(job, method, &inputs, wanted);
            let mut code = self.out.code.split_off(start);
            keep_live(
                &mut code,
                &mut wanted.iter().map(|&index| outputs[index]).collect(),
            );
            self.machine.cost_of_code(&code)
        });
        cheapest.expect("picking or zipping applies")
    }

    /// Irregular shuffles take long to price, so picking is tried only where it has a chance.
    fn may_pick(&self, job: Transposition, wanted: &[usize]) -> bool {
        let has_few_steps = !job.factor.is_power_of_two() || job.factor * wanted.len() <= MAX_PICKS;
        let reverse_bytes = VectorOp::shuffle(V128, Type::I8, |byte| V128.bytes() - 1 - byte);
        has_few_steps && (job.lane.bytes() >= 4 || self.machine.cost(reverse_bytes, V128) <= 2)
    }

    fn run_network(
        &mut self,
        job: Transposition,
        method: TransposeMethod,
        inputs: &[Operand],
        wanted: &[usize],
    ) -> Vec<Operand> {
        let mut vectors = inputs.to_vec();
        for _ in 0..job.rounds(method).expect("the method applies") {
            let output = |index| match method {
                TransposeMethod::Zip => self.zip(job, &vectors, index),
                TransposeMethod::Unzip => self.unzip(job, &vectors, index),
                TransposeMethod::Pick if wanted.contains(&index) => self.pick(job, &vectors, index),
                TransposeMethod::Pick => Operand::Undefined,
            };
            vectors = (0..job.factor).map(output).collect();
        }
        vectors
    }

    fn shuffle(&mut self, job: Transposition, op: VectorOp, args: [Operand; 2]) -> Operand {
        match args {
            [Operand::Undefined, Operand::Undefined] => Operand::Undefined,
            [only, Operand::Undefined] | [Operand::Undefined, only] => {
                self.op(op, job.width, &[only, only])
            }
            _ => self.op(op, job.width, &args),
        }
    }

    fn zip(&mut self, job: Transposition, vectors: &[Operand], output: usize) -> Operand {
        let lanes = job.block_lanes();
        // The halves of all the vectors are numbered in a row.
        let halves = [output, job.factor + output];
        let mut args = halves.map(|half| vectors[half / 2]);
        let are_both_high = halves.iter().all(|half| half % 2 == 1);
        for (arg, half) in args.iter_mut().zip(halves) {
            if half % 2 == 1 && !are_both_high {
                let move_down = job.shuffle(|lane| lane | (lanes / 2));
                *arg = self.shuffle(job, move_down, [*arg, *arg]);
            }
        }
        let first = if are_both_high { lanes / 2 } else { 0 };
        self.shuffle(
            job,
            job.shuffle(|lane| lane % 2 * lanes + first + lane / 2),
            args,
        )
    }

    fn unzip(&mut self, job: Transposition, vectors: &[Operand], output: usize) -> Operand {
        let pairs = job.factor / 2;
        let pair = output % pairs;
        let op = job.shuffle(|lane| 2 * lane + output / pairs);
        self.shuffle(job, op, [vectors[2 * pair], vectors[2 * pair + 1]])
    }

    fn pick(&mut self, job: Transposition, vectors: &[Operand], output: usize) -> Operand {
        let lanes = job.block_lanes();
        let sources: Vec<Option<Source>> =
            (0..lanes).map(|lane| job.source(output, lane)).collect();
        let mut inputs: Vec<usize> = sources
            .iter()
            .flatten()
            .map(|source| source.input)
            .collect();
        inputs.sort_unstable();
        inputs.dedup();

        // For each lane of the result, where it is in the vector so far.
        let from = |input| {
            sources
                .iter()
                .map(move |source| source.filter(|it| it.input == input).map(|it| it.lane))
        };
        let mut places: Vec<Option<usize>> = from(inputs[0]).collect();
        let mut vector = vectors[inputs[0]];
        if inputs.len() == 1 {
            return self.shuffle_loosely(job, &places, [vector, vector]);
        }
        for &input in &inputs[1..] {
            for (place, new) in places.iter_mut().zip(from(input)) {
                *place = place.or(new.map(|lane| lanes + lane));
            }
            vector = self.shuffle_loosely(job, &places, [vector, vectors[input]]);
            for (lane, place) in places.iter_mut().enumerate() {
                *place = place.and(Some(lane));
            }
        }
        vector
    }

    /// A shuffle of which some lanes do not matter. They stay, unless they are wide and
    /// repeating a neighbour is cheaper.
    fn shuffle_loosely(
        &mut self,
        job: Transposition,
        places: &[Option<usize>],
        args: [Operand; 2],
    ) -> Operand {
        let staying = job.shuffle(|lane| places[lane].unwrap_or(lane));
        if job.lane.bytes() < 4 {
            return self.shuffle(job, staying, args);
        }
        let repeating = job.shuffle(|lane| places[lane].or(places[lane ^ 1]).unwrap_or(lane));
        let op = std::cmp::min_by_key(staying, repeating, |&op| self.machine.cost(op, job.width));
        self.shuffle(job, op, args)
    }
}
