//! Whole programs that combine several features: one module for each.

mod leapfrog;
mod mixed_values_in_place;
mod nesting_orders;
mod neural_ode;
mod opaque_field;
mod return_mapping_dynamic;
mod return_mapping_static;
mod runtime_type_parameter;
mod tables;
