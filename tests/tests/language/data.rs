//! Enums, pointers, recursive types and types that borrow.

use ad_runtime::prelude::*;
use ad_tests::{assert_close, check};
use std::rc::Rc;
use std::sync::Arc;

#[test]
fn an_enum_changes_variant_in_place() {
    #[derive(Clone, Copy, Tangent)]
    enum Phase {
        Solid { heat: f64 },
        Melting(f64, f64),
        Gone,
    }
    #[differentiate]
    impl Phase {
        fn warm(&mut self, by: f64) {
            match self {
                Self::Solid { heat } if *heat > 1.0 => *self = Self::Melting(*heat * by, by),
                Self::Solid { heat } => *heat += by * by,
                Self::Melting(..) if by < 0.0 => *self = Self::Gone,
                Self::Melting(a, b) => std::mem::swap(a, b),
                Self::Gone => *self = Self::Solid { heat: by },
            }
        }
        fn energy(self) -> f64 {
            use Phase::*;
            match self {
                Solid { heat } => heat,
                Melting(a, b) => a * b.exp(),
                Gone => 0.5,
            }
        }
    }
    check!(
        |x| {
            let (mut phase, mut total) = (Phase::Solid { heat: x[0] }, 0.0);
            for &by in x {
                phase.warm(by);
                total += phase.energy();
            }
            total
        },
        [0.5, 1.2, 0.7, 0.3, -0.4, 0.9, 0.2]
    );
}

#[test]
fn an_expression_tree_is_built_and_rewritten() {
    #[derive(Clone, Tangent)]
    enum Node {
        Leaf(f64),
        Scaled(f64, Box<Node>),
        Product(Vec<Node>),
    }
    #[differentiate]
    impl Node {
        fn value(&self) -> f64 {
            match self {
                Node::Leaf(v) => *v,
                Node::Scaled(by, inner) => by * inner.value(),
                Node::Product(parts) => parts.iter().map(Node::value).product(),
            }
        }
        fn shift(&mut self, by: f64) {
            match self {
                Node::Leaf(v) => *v += by,
                Node::Scaled(own, inner) => inner.shift(by * *own),
                Node::Product(parts) => parts.iter_mut().for_each(|part| part.shift(by)),
            }
        }
    }
    check!(
        |x| {
            let mut tree = Node::Leaf(x[0]);
            for &v in &x[1..] {
                tree = Node::Product(vec![tree.clone(), Node::Scaled(v, Box::new(tree))]);
                tree.shift(0.1 * v);
            }
            tree.value()
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn a_linked_list_is_walked_and_reversed() {
    #[derive(Tangent)]
    struct Link {
        length: f64,
        next: Option<Box<Link>>,
    }
    #[differentiate]
    fn reach(x: &[f64]) -> f64 {
        let mut head = None;
        for &length in x {
            head = Some(Box::new(Link { length, next: head }));
        }
        let mut reversed: Option<Box<Link>> = None;
        while let Some(mut link) = head {
            head = link.next.take();
            link.next = reversed;
            reversed = Some(link);
        }
        let mut cursor = &mut reversed;
        while let Some(link) = cursor {
            link.length *= x[0];
            cursor = &mut link.next;
        }
        let (mut total, mut cursor) = (1.0_f64, reversed.as_deref());
        while let Some(link) = cursor {
            total = total.sin() + link.length;
            cursor = link.next.as_deref();
        }
        total
    }
    check!(|x| reach(x), [0.5, 1.2, -0.7]);
}

#[test]
fn shared_pointers_add_their_uses() {
    #[derive(Clone, Tangent)]
    struct Material {
        stiffness: f64,
    }
    #[derive(Tangent)]
    struct Rod {
        material: Rc<Material>,
        strains: Arc<Vec<f64>>,
    }
    #[differentiate]
    fn energy(material: &Material, strains: &[f64]) -> f64 {
        material.stiffness * strains[0] * strains[1]
    }
    check!(
        |x| {
            let (steel, strains) = (Rc::new(Material { stiffness: x[0] }), Arc::new(x.to_vec()));
            let rods = [
                Rod { material: Rc::clone(&steel), strains: strains.clone() },
                Rod { material: steel.clone(), strains },
            ];
            rods.iter().map(|rod| energy(&rod.material, &rod.strains)).product::<f64>()
                * steel.stiffness
        },
        [0.5, 1.2]
    );
}

#[test]
fn a_box_is_written_and_moved_out_of() {
    check!(
        |x| {
            let mut boxed = Box::new((x[0], [x[1]; 2]));
            let copy = boxed.clone();
            boxed.1[0] *= boxed.0;
            *boxed = (boxed.1[0], copy.1);
            let (a, [b, _]) = *boxed;
            a * b * copy.0
        },
        [0.5, 1.2]
    );
}

#[test]
fn returned_references_are_read_and_written() {
    #[derive(Tangent)]
    struct Grid {
        cells: Vec<f64>,
        width: usize,
        outside: f64,
    }
    #[differentiate]
    impl Grid {
        fn row(&self, i: usize) -> &[f64] {
            &self.cells[i * self.width..][..self.width]
        }
        fn cell(&mut self, i: usize) -> &mut f64 {
            if i < self.cells.len() { &mut self.cells[i] } else { &mut self.outside }
        }
        fn ends(&mut self) -> Option<(&mut f64, &mut f64)> {
            Some((self.cells.first_mut()?, &mut self.outside))
        }
    }
    #[differentiate]
    fn larger<'a>(a: &'a f64, b: &'a f64) -> &'a f64 {
        if a > b { a } else { b }
    }
    check!(
        |x| {
            let mut grid = Grid { cells: x.to_vec(), width: 2, outside: 1.0 };
            for i in 0..6 {
                *grid.cell(i) *= larger(&grid.row(1)[0], &grid.row(0)[1]) + 0.1;
            }
            if let Some((first, outside)) = grid.ends() {
                *first *= *outside;
            }
            grid.row(0)[0] + grid.row(1)[1]
        },
        [0.5, 0.3, -0.7, 0.9]
    );
}

#[test]
fn a_struct_of_mutable_views() {
    #[derive(Tangent)]
    struct State<'a> {
        position: &'a mut [f64],
        velocity: &'a mut [f64],
        time: &'a mut f64,
    }
    #[differentiate]
    impl<'a> State<'a> {
        fn new(buffer: &'a mut [f64], time: &'a mut f64) -> Self {
            let (position, velocity) = buffer.split_at_mut(buffer.len() / 2);
            Self { position, velocity, time }
        }
        fn step(&mut self, dt: f64) {
            for (q, v) in self.position.iter_mut().zip(self.velocity.iter_mut()) {
                *v -= dt * q.sin();
                *q += dt * *v;
            }
            *self.time += dt;
        }
    }
    check!(
        |x| {
            let (mut buffer, mut time) = (x.to_vec(), 0.0);
            let mut state = State::new(&mut buffer, &mut time);
            state.step(x[0]);
            std::mem::swap(&mut state.position, &mut state.velocity);
            state.step(0.3);
            buffer[0] * buffer[3] * time
        },
        [0.5, 0.3, -0.7, 0.9]
    );
}

#[test]
fn a_vector_of_references() {
    check!(
        |x| {
            let (mut a, mut b) = (x[0], 2.0);
            let mut targets = vec![&mut a];
            if x[0] > 0.0 {
                targets.push(&mut b);
            }
            for target in targets {
                *target *= x[1];
            }
            let rows: Vec<&[f64]> = vec![&x[1..], &[1.0, 2.0], x];
            rows.iter().map(|row| row[0]).product::<f64>() * a * b
        },
        [0.5, 1.2]
    );
}

#[test]
fn a_type_that_is_its_own_tangent() {
    #[derive(Clone, Copy, Debug, PartialEq, Tangent)]
    #[tangent(self)]
    struct Point {
        x: f64,
        y: f64,
    }
    #[differentiate]
    fn potential(p: Point) -> f64 {
        p.x * p.x * p.y
    }
    let force: Point = gradient!(potential, Point { x: 2.0, y: 3.0 });
    assert_eq!(force, Point { x: 12.0, y: 4.0 });
    check!(|x| potential(gradient!(potential, Point { x: x[0], y: x[1] })), [0.5, 1.2]);
}

#[test]
fn a_builder_passes_itself_along() {
    #[derive(Clone, Default, Tangent)]
    struct Moments {
        count: usize,
        mean: f64,
        squares: f64,
        name: String,
    }
    #[differentiate]
    impl Moments {
        fn named(mut self, name: &str) -> Self {
            self.name = name.to_owned();
            self
        }
        fn add(&mut self, value: f64) -> &mut Self {
            self.count += 1;
            let change = value - self.mean;
            self.mean += change / self.count as f64;
            self.squares += change * (value - self.mean);
            self
        }
    }
    check!(
        |x| {
            let mut moments = Moments::default().named("height");
            let early = moments.add(x[0]).add(x[1]).clone();
            moments.add(x[2] * early.mean).squares / early.squares
        },
        [0.5, 1.2, -0.7]
    );
}

#[test]
fn a_destructor_runs_once() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    #[derive(Tangent)]
    struct Guard(f64);
    impl Drop for Guard {
        fn drop(&mut self) {
            DROPS.fetch_add(1, Relaxed);
        }
    }
    #[differentiate]
    fn guarded(x: f64) -> f64 {
        let (first, _second) = (Guard(x * x), Guard(x));
        let value = first.0;
        drop(first);
        value * DROPS.load(Relaxed) as f64
    }
    assert_close("slope", &[gradient!(guarded, 3.0)], &[6.0]);
    assert_eq!(DROPS.load(Relaxed), 2);
}

#[test]
fn casts_between_precisions() {
    #[differentiate]
    fn mixed(x: f64, y: f32) -> f64 {
        f64::from(x as f32 * y) + (y as f64) * (x as i32 as f64)
    }
    let (by_x, by_y) = gradient!(|(x, y)| mixed(x, y), (2.5, 3.0_f32));
    assert_close("slopes", &[by_x, by_y.into()], &[3.0, 4.5]);
}

#[test]
fn a_method_lends_its_own_buffer() {
    #[derive(Tangent)]
    struct Mixer {
        scratch: Vec<f64>,
        gain: f64,
    }
    #[differentiate]
    impl Mixer {
        fn amplify(&self, out: &mut [f64]) {
            out[0] *= self.gain;
        }
        fn step(&mut self) {
            let mut scratch = std::mem::take(&mut self.scratch);
            self.amplify(&mut scratch);
            self.scratch = scratch;
            let Self { scratch, gain } = self;
            *gain += scratch[0] * scratch[1];
        }
    }
    check!(
        |x| {
            let mut mixer = Mixer { scratch: x.to_vec(), gain: x[1] };
            mixer.step();
            mixer.step();
            mixer.gain
        },
        [0.5, 1.2]
    );
}

#[test]
fn a_value_is_both_the_receiver_and_the_argument() {
    #[derive(Tangent, Clone, Copy)]
    struct Pair(f64, f64);

    #[differentiate]
    impl Pair {
        fn times(self, other: Pair) -> Pair {
            Pair(self.0 * other.0, self.1 * other.0)
        }

        fn square(self) -> Pair {
            self.times(self)
        }
    }
    check!(|x| Pair(x[0], x[1]).square().1, [0.7, 1.3]);
}
