//! Forward mode (`jvp!`) of a ladder filter's frequency response, with enums, `match` and `Complex`.

use everyday::prelude::*;
use num_complex::Complex64;

#[derive(Tangent, Clone, Copy)]
enum Component {
    Resistor(f64),
    Capacitor(f64),
    Inductor { henries: f64, winding_ohms: f64 },
}

#[derive(Tangent, Clone, Copy)]
enum Stage {
    Series(Component),
    Shunt(Component),
}

#[differentiate]
impl Component {
    fn impedance(&self, omega: f64) -> Complex64 {
        match *self {
            Self::Resistor(ohms) => Complex64::new(ohms, 0.0),
            Self::Capacitor(farads) => Complex64::new(0.0, -1.0 / (omega * farads)),
            Self::Inductor { henries, winding_ohms } => {
                Complex64::new(winding_ohms, omega * henries)
            }
        }
    }
}

/// Works back from an open output at one volt.
#[differentiate]
fn gain_db(stages: &[Stage], omega: f64) -> f64 {
    let (mut voltage, mut current) = (Complex64::new(1.0, 0.0), Complex64::new(0.0, 0.0));
    for stage in stages.iter().rev() {
        match stage {
            Stage::Series(part) => voltage += current * part.impedance(omega),
            Stage::Shunt(part) => current += voltage / part.impedance(omega),
        }
    }
    -10.0 * voltage.norm_sqr().log10()
}

#[differentiate]
fn response(stages: &[Stage], frequencies: &[f64]) -> Vec<f64> {
    frequencies.iter().map(|&omega| gain_db(stages, omega)).collect()
}

fn main() {
    let mut rng = everyday::Rng(12);
    let mut stages = vec![Stage::Series(Component::Resistor(1.0))];
    for _ in 0..6 {
        stages.push(Stage::Shunt(Component::Capacitor(rng.uniform(0.8, 1.8))));
        stages.push(Stage::Series(Component::Inductor {
            henries: rng.uniform(0.8, 1.8),
            winding_ohms: 0.05,
        }));
    }
    stages.push(Stage::Shunt(Component::Resistor(1.0)));
    let frequencies: Vec<f64> = (1..=600).map(|i| 0.004 * i as f64).collect();
    let mut drift = stages.zero_tangent();
    drift.set_flat(&rng.vec(stages.to_flat().len(), 1.0));
    everyday::jvp(
        "ladder",
        &stages,
        &drift,
        |s| response(s, &frequencies),
        |s, drift| jvp!(|s| response(s, &frequencies), s, drift),
    );
}
