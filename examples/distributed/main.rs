//! Heat spreads over a torus whose rows are split among MPI ranks. The derivatives of the result go
//! through the halo exchanges and an all-reduce, and have to equal those of one process.

use ad_runtime::Ranks;
use ad_runtime::prelude::*;
use mpi::traits::Communicator;
use std::process::ExitCode;

const ROWS: usize = 25;
const WIDTH: usize = 16;
const STEPS: usize = 40;

/// One explicit step of the rows between `above` and `below`.
#[differentiate]
fn step(heat: &[f64], above: &[f64], below: &[f64], diffusion: f64) -> Vec<f64> {
    let padded = [above, heat, below].concat();
    let mut next = heat.to_vec();
    for cell in 0..heat.len() {
        let (start, column) = (cell / WIDTH * WIDTH, cell % WIDTH);
        let sideways =
            heat[start + (column + 1) % WIDTH] + heat[start + (column + WIDTH - 1) % WIDTH];
        // A drift downwards makes the two halos differ.
        let around = sideways + 1.3 * padded[cell] + 0.7 * padded[cell + 2 * WIDTH];
        next[cell] += diffusion * (around - 4.0 * heat[cell]) - 0.01 * heat[cell].powi(3);
    }
    next
}

#[differentiate]
fn alone(start: &[f64], diffusion: f64) -> f64 {
    let mut heat = start.to_vec();
    for _ in 0..STEPS {
        heat = step(&heat, &heat[heat.len() - WIDTH..], &heat[..WIDTH], diffusion);
    }
    heat.iter().map(|heat| heat.powi(4)).sum::<f64>().sqrt()
}

#[differentiate]
fn together(ranks: &Ranks, start: &[f64], diffusion: f64) -> f64 {
    let mut heat = start.to_vec();
    for _ in 0..STEPS {
        let above = ranks.shift(&heat[heat.len() - WIDTH..], 1);
        let below = ranks.shift(&heat[..WIDTH], -1);
        heat = step(&heat, &above, &below, diffusion);
    }
    ranks.total(heat.iter().map(|heat| heat.powi(4)).sum()).sqrt()
}

fn agree(got: &[f64], want: &[f64]) -> bool {
    let scale = want.iter().fold(0.0, |scale, entry| entry.abs().max(scale));
    got.len() == want.len() && got.iter().zip(want).all(|(a, b)| (a - b).abs() <= 1e-11 * scale)
}

fn main() -> ExitCode {
    let universe = mpi::initialize().expect("MPI starts once");
    let world = universe.world();
    let (ranks, rank, size) = (Ranks::new(&world), world.rank() as usize, world.size() as usize);
    if size > ROWS {
        eprintln!("there are only {ROWS} rows for {size} ranks");
        return ExitCode::FAILURE;
    }
    let own = rank * ROWS / size * WIDTH..(rank + 1) * ROWS / size * WIDTH;
    let field = |pace: f64| Vec::from_iter((0..ROWS * WIDTH).map(|i| (pace * i as f64).sin()));
    let (start, direction, diffusion) = (field(0.021), field(0.4), 0.2);
    let (part, along, share) = (&start[own.clone()], &direction[own.clone()], 1.0 / size as f64);

    // Each rank has the whole loss, so each differentiates a share of it. Each also has a copy of the
    // diffusion, so the slopes by those add up.
    let (by_heat, by_diffusion) =
        gradient!(|(heat, diffusion)| share * together(&ranks, heat, diffusion), (part, diffusion));
    let by_diffusion = ranks.total(by_diffusion);
    let (loss, slope) = jvp!(|heat| together(&ranks, heat, diffusion), part, along);
    let curvature = hvp!(|heat| share * together(&ranks, heat, diffusion), part, along);

    let want = gradient!(|(heat, diffusion)| alone(heat, diffusion), (&start[..], diffusion));
    let (want_loss, want_slope) = jvp!(|heat| alone(heat, diffusion), &start[..], &direction);
    let want_curvature = hvp!(|heat| alone(heat, diffusion), &start[..], &direction);
    let is_right = agree(&by_heat, &want.0[own.clone()])
        && agree(&[by_diffusion], &[want.1])
        && agree(&[loss, slope], &[want_loss, want_slope])
        && agree(&curvature, &want_curvature[own]);

    let wrong = ranks.total(f64::from(!is_right));
    if rank == 0 {
        println!("{size} ranks: loss {loss:.9}, slope by the diffusion {by_diffusion:.9}");
        println!("{wrong} of them differ from a single process");
    }
    ExitCode::from(u8::from(wrong > 0.0))
}
