//! Gradient and Hessian-vector product of a 252-parameter neural ODE's loss, with the problem
//! built inside the loss. The expected values are JAX's.

#[path = "../../../examples/models/neural_ode.rs"]
mod model;

use ad_runtime::prelude::*;
use ad_tests::assert_close;
use model::{loss, observations, untrained};

#[test]
fn loss_gradient_and_hvp() {
    let (network, data) = (untrained(), observations());
    let mut v = network.zero_tangent();
    v.set_flat(&Vec::from_iter((0..252).map(|i| 0.4 + 0.6 * (1.7 * f64::from(i)).cos())));

    let sample = |flat: Vec<f64>| [0, 57, 120, 199, 251].map(|i| flat[i]);
    let (value, g) = value_and_gradient!(|network| loss(network, &data), &network);
    assert_close("loss", &[value], &[518.6101937282309]);
    assert_close(
        "gradient",
        &sample(g.to_flat()),
        &[
            -435.7563615723981,
            -0.0939216873665,
            -7.3026657541823,
            -52.3804276482439,
            56.1465493208536,
        ],
    );
    let hv = hvp!(|network| loss(network, &data), &network, &v);
    assert_close(
        "hvp",
        &sample(hv.to_flat()),
        &[
            8889.592905784399,
            -2.7676422998019,
            17.9819176531996,
            -29.5149837652917,
            12.7505623794737,
        ],
    );
}
