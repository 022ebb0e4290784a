//! The backward sweep of a kernel. A loop whose turns commute runs forwards, several turns at a time.

use super::needs::{Needs, Saved, Slopes, is_literal, is_negative_power, other_factor, slopes};
use super::plan::{Access, Id, Item, Loop, Op, Plan, Target};
use super::{Names, is_integer};
use crate::names::code;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use syn::{Ident, Index};

pub struct Backward<'b> {
    plan: &'b Plan<'b>,
    needs: &'b Needs,
    names: Names,
    /// How many turns the current level undoes at once.
    width: usize,
    level: usize,
    /// The cells that the current level declares.
    cells: Vec<usize>,
    /// The nodes of the current level whose adjoints are likely to be the same on every turn.
    steady: BTreeSet<Id>,
    /// The adjoints from outside a wide level that it adds to, lane by lane.
    reductions: RefCell<BTreeSet<Ident>>,
    /// The pass of each window that has an early one.
    passes: BTreeMap<usize, usize>,
    /// The number of the current pass, if it is an early one.
    early: Option<usize>,
}

impl<'b> Backward<'b> {
    pub fn new(plan: &'b Plan<'b>, needs: &'b Needs, names: Names) -> Self {
        Backward {
            plan,
            needs,
            names,
            width: 1,
            level: 0,
            cells: Vec::new(),
            steady: BTreeSet::new(),
            reductions: RefCell::default(),
            passes: BTreeMap::new(),
            early: None,
        }
    }

    fn lanes(&self) -> TokenStream {
        let width = self.width;
        quote!(__rt::Lanes::<_, #width>)
    }

    /// Undoes a level's items. `fetch` gives the code of field `index` of its record.
    pub fn level(
        &self,
        items: &[Item],
        turn: Option<Id>,
        fetch: impl Fn(Index) -> TokenStream,
    ) -> TokenStream {
        let (names, span, width) = (self.names, self.names.span, self.width);
        let mut code = TokenStream::new();
        for (index, saved) in self.needs.saved_by(turn).into_iter().enumerate() {
            let (name, field) = (names.saved(saved), fetch(Index::from(index)));
            let is_float = matches!(saved, Saved::Slope(..))
                || matches!(saved, Saved::Value(id) if !is_integer(&self.plan.nodes[id].op));
            code.extend(if is_float {
                let flag = self.needs.readers(saved).flag();
                code!(span => let #name = __cx.gather::<#flag, #width>(|__lane| #field);)
            } else {
                code!(span => let #name = { let __lane = 0; #field };)
            });
        }
        let defined = items
            .iter()
            .filter_map(|item| if let Item::Define(id) = item { Some(*id) } else { None });
        code.extend(
            defined.clone().filter(|id| self.needs.redone.contains(id)).map(|id| self.redo(id)),
        );
        let cells = items
            .iter()
            .filter_map(|item| if let Item::Let(_, _, cell) = item { *cell } else { None })
            .map(|cell| names.cell_adjoint(cell));
        let adjoints = defined
            .filter(|&id| self.plan.nodes[id].is_active)
            .map(|id| names.adjoint(id))
            .chain(cells);
        code.extend(code!(span => #(let mut #adjoints = __cx.lanes::<#width>();)*));
        code.extend(items.iter().rev().map(|item| self.undo(item)));
        code
    }

    fn value(&self, id: Id) -> TokenStream {
        let (name, lanes) = (self.names.saved(Saved::Value(id)), self.lanes());
        if self.width > 1 && self.plan.nodes[id].level < self.level {
            quote!(#lanes::splat(#name))
        } else {
            quote!(#name)
        }
    }

    fn redo(&self, id: Id) -> TokenStream {
        let (names, op, lanes) = (self.names, &self.plan.nodes[id].op, self.lanes());
        let (name, operands) = (names.saved(Saved::Value(id)), self.plan.operands(id));
        let values: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        let code = match (op, values.as_slice()) {
            (Op::Count(count), _) => quote!(#count),
            (Op::Literal(literal), _) => code!(names.span => __cx.literal((#literal).into())),
            (Op::Calculate(method, left, right), _) => {
                let (method, [left, right]) = (
                    format_ident!("{method}"),
                    [left, right].map(|id| names.saved(Saved::Value(*id))),
                );
                quote!(__rt::position::#method(#left, #right))
            }
            (Op::Read(Access { root, window: Some(window), .. }, _), _) => {
                let (values, turn) = (
                    names.saved(Saved::Window(*window)),
                    names.saved(Saved::Value(self.plan.windows[*window].turn)),
                );
                let (readers, zeros) =
                    (self.needs.root_readers(self.plan, *root), code!(names.span => __cx.lanes()));
                readers.choose(quote!(#lanes::read(#values, #turn)), &zeros)
            }
            (Op::Method(..), [base]) => quote!(#base * #base),
            (Op::Arithmetic(..), [operand]) => quote!(-#operand),
            (Op::Arithmetic(operator, _), [left, right]) => match operator.name {
                "Add" => quote!(#left + #right),
                "Sub" => quote!(#left - #right),
                _ => quote!(#left * #right),
            },
            _ => return TokenStream::new(),
        };
        quote!(let #name = #code;)
    }

    fn add_to(&self, adjoint: Ident, is_outside: bool, bar: &TokenStream) -> TokenStream {
        if self.width > 1 && is_outside {
            let partial = format_ident!("{adjoint}_lanes");
            self.reductions.borrow_mut().insert(adjoint);
            return quote!(#partial = #partial + #bar;);
        }
        quote!(#adjoint = #adjoint + #bar;)
    }

    fn give(&self, id: Id, bar: &TokenStream) -> TokenStream {
        let node = &self.plan.nodes[id];
        if node.is_active {
            node.live.guard(self.add_to(self.names.adjoint(id), node.level < self.level, bar))
        } else {
            TokenStream::new()
        }
    }

    /// The adjoints that an access is in, and its position there.
    fn element(&self, access: &Access) -> (Ident, Ident) {
        let (names, position) = (
            self.names,
            access.window.map_or(access.index, |window| self.plan.windows[window].turn),
        );
        (
            access.window.map_or_else(|| names.lane(access.root), |window| names.window(window)),
            names.saved(Saved::Value(position)),
        )
    }

    fn undo(&self, item: &Item) -> TokenStream {
        let (names, width, lanes) = (self.names, self.width, self.lanes());
        match item {
            Item::Define(id) if self.plan.nodes[*id].is_active => self.pull(*id),
            Item::Let(_, value, Some(cell)) => {
                let adjoint = names.cell_adjoint(*cell);
                self.give(*value, &quote!(#adjoint))
            }
            Item::Store { target, value, summand, .. } => {
                let bar = match (target, summand.is_some()) {
                    (Target::Cell(cell), is_sum) => {
                        let adjoint = names.cell_adjoint(*cell);
                        match is_sum {
                            true if width > 1 && !self.cells.contains(cell) => {
                                quote!(#lanes::splat(#adjoint))
                            }
                            true => quote!(#adjoint),
                            false => {
                                code!(names.span => ::core::mem::replace(&mut #adjoint, __cx.lanes()))
                            }
                        }
                    }
                    (Target::Element(access), is_sum) => {
                        let ((lane, position), method) = (
                            self.element(access),
                            if is_sum || self.early.is_some() {
                                quote!(peek)
                            } else {
                                quote!(take)
                            },
                        );
                        quote!(#lane.#method::<#width>(#position))
                    }
                };
                let (operand, sign) = summand.map_or((*value, None), |(operand, is_negated)| {
                    (operand, is_negated.then(|| quote!(-)))
                });
                let given = self.give(operand, &code!(names.span => #sign __bar));
                code!(names.span => let __bar = #bar; #given)
            }
            Item::Loop(body) => self.nest(body),
            _ => TokenStream::new(),
        }
    }

    fn pull(&self, id: Id) -> TokenStream {
        let (names, op, operands) = (self.names, &self.plan.nodes[id].op, self.plan.operands(id));
        let (bar, live) = (names.adjoint(id), self.plan.nodes[id].live);
        let each = |part: &dyn Fn(usize) -> TokenStream| {
            operands
                .iter()
                .enumerate()
                .map(|(index, &operand)| self.give(operand, &part(index)))
                .collect::<TokenStream>()
        };
        match (op, slopes(self.plan, id)) {
            (Op::Get(cell, _), _) => {
                let is_outside = !self.cells.contains(cell);
                live.guard(self.add_to(names.cell_adjoint(*cell), is_outside, &quote!(#bar)))
            }
            (Op::Read(access, _), _) => {
                let pass = access.window.and_then(|window| self.passes.get(&window));
                let (lane, position) = self.element(access);
                if pass == self.early.as_ref() {
                    live.guard(quote!(#lane.add(#position, #bar);))
                } else {
                    quote!()
                }
            }
            (Op::Call(..), _) => {
                let (pullback, given) = (
                    names.saved(Saved::Pullback(id)),
                    each(&|index| code!(names.span => __bars[#index])),
                );
                let count = operands.len();
                code!(names.span => let __bars: [_; #count] = #bar.pull(#pullback, __cx); #given)
            }
            (Op::Arithmetic(operator, _), Slopes::Signs) => each(&|index| {
                if operator.name != "Add" && index + 1 == operands.len() {
                    quote!(-#bar)
                } else {
                    quote!(#bar)
                }
            }),
            (_, Slopes::Product) => each(&|index| {
                let other = self.value(operands[1 - index]);
                if self.plan.nodes[operands[1 - index]].level < self.level {
                    quote!(#other.steady_times(#bar))
                } else {
                    self.times(id, &other)
                }
            }),
            (_, Slopes::Quotient) => each(&|index| {
                let (divisor, quotient) = (self.value(operands[1]), self.value(id));
                match index {
                    0 => quote!(#divisor.reciprocal().steady_times(#bar)),
                    _ => quote!(#bar.through_divisor(#divisor.reciprocal(), -#quotient)),
                }
            }),
            (_, Slopes::Square) => each(&|_| {
                let base = self.value(operands[0]);
                self.times(id, &quote!(#base + #base))
            }),
            (_, Slopes::Itself) => each(&|_| self.times(id, &self.value(id))),
            _ => each(&|index| self.through_rule(id, index)),
        }
    }

    /// The product of a node's adjoint and a slope.
    fn times(&self, id: Id, slope: &TokenStream) -> TokenStream {
        let bar = self.names.adjoint(id);
        if self.steady.contains(&id) {
            quote!(#bar.steady_times(#slope))
        } else {
            quote!(#bar.times(#slope))
        }
    }

    /// The cotangent of an operand, from what the node's rule has recorded.
    fn through_rule(&self, id: Id, operand: usize) -> TokenStream {
        let (op, bar) = (&self.plan.nodes[id].op, self.names.adjoint(id));
        let saved = |part| self.names.saved(Saved::Slope(id, part));
        let rule = match op {
            Op::Arithmetic(operator, _) if operator.name == "Div" && operand == 1 => {
                let (inverse, opposite) = (saved(0), saved(1));
                return quote!(#bar.through_divisor(#inverse, #opposite));
            }
            Op::Arithmetic(operator, _) => {
                let name = format_ident!("{}", operator.name);
                quote!(__rt::op::#name)
            }
            _ if is_negative_power(self.plan, op) => {
                quote!(__rt::slopes::Power { is_negative: true })
            }
            Op::Method(name, _, None) => quote!(__rt::slopes::#name),
            Op::Method(name, _, Some(exponent)) if is_literal(exponent) => {
                quote!(__rt::slopes::#name(#exponent))
            }
            _ => return self.times(id, &saved(operand).into_token_stream()),
        };
        // A part that was not saved is not read either, so any other stands in for it.
        let part = |index| other_factor(self.plan, op, operand).filter(|&other| other == index);
        let record =
            (0..self.plan.operands(id).len()).map(|index| saved(part(index).unwrap_or(operand)));
        quote!(#bar.through(#rule, [#(#record),*], #operand))
    }

    /// Finds the values that a loop reads again, and then its adjoints and its records.
    fn windows(&self, body: &Loop) -> [TokenStream; 2] {
        let (names, [mut recalled, mut found]) = (self.names, <[TokenStream; 2]>::default());
        let len = names.saved(Saved::Value(body.len));
        let windows = self.plan.windows.iter().enumerate();
        for (index, window) in windows.rev().filter(|(_, window)| window.turn == body.turn) {
            let (bars, lane) = (names.window(index), names.lane(window.root));
            let start = names.saved(Saved::Value(window.start));
            let root = &self.plan.roots[window.root];
            if !root.is_constant {
                let part =
                    root.has_lane().choose(quote!(#lane.window(#start, #len)), &quote!(#lane));
                found.extend(quote!(let #bars = #part;));
            }
            if self.needs.copied.contains(&index) {
                let (values, rows) = (names.saved(Saved::Window(index)), names.rows(window.root));
                let copy = match self.plan.has_rows(window.root) {
                    true => quote!(#rows.recall(#start, #len)),
                    false => quote!(&#values[..#len]),
                };
                let copy =
                    self.needs.root_readers(self.plan, window.root).choose(copy, &quote!(&[]));
                recalled.extend(quote!(let #values = #copy;));
            }
        }
        if !self.needs.saved_by(Some(body.turn)).is_empty() {
            let turns = names.saved(Saved::Turns(body.turn));
            found.extend(quote!(let #turns = &#turns[..#len];));
        }
        [recalled, found]
    }

    fn inside(&self, body: &Loop, width: usize) -> Self {
        let fresh = Backward::new(self.plan, self.needs, self.names);
        let steady = self.plan.steady_adjoints(body);
        Backward { width, level: self.level + 1, cells: body.cells(), steady, ..fresh }
    }

    /// Undoes `width` turns of the current level's loop.
    fn turns(&self, body: &Loop) -> TokenStream {
        let [turn, turns] =
            [Saved::Value, Saved::Turns].map(|saved| self.names.saved(saved(body.turn)));
        let width = self.width;
        let fetch = |field| code!(self.names.span => __rt::chunk::<_, #width>(#turns, #turn)[__lane].#field);
        self.level(&body.items, Some(body.turn), fetch)
    }

    /// The same wherever `repeat` puts it, with the sums over its lanes.
    fn blocks(self, body: &Loop, repeat: impl Fn(TokenStream) -> TokenStream) -> TokenStream {
        let (code, width) = (repeat(self.turns(body)), self.width);
        let totals = self.reductions.into_inner();
        let partials =
            Vec::from_iter(totals.iter().map(|adjoint| format_ident!("{adjoint}_lanes")));
        let totals = totals.iter().zip(&partials).filter(|_| self.early.is_none());
        let totals = totals.map(|(total, partial)| quote!(#total = #total + #partial.total();));
        code!(self.names.span => #(let mut #partials = __cx.lanes::<#width>();)* #code #(#totals)*)
    }

    fn nest(&self, body: &Loop) -> TokenStream {
        let (names, span, [recalled, found]) = (self.names, self.names.span, self.windows(body));
        let [len, turn] = [body.len, body.turn].map(|id| names.saved(Saved::Value(id)));
        let single = self.inside(body, 1).turns(body);
        if !self.plan.commutes(body) {
            let turns = names.saved(Saved::Turns(body.turn));
            let has_records = !self.needs.saved_by(Some(body.turn)).is_empty();
            let fetch = has_records.then(|| quote!(__rt::recede(#turns, #turn);));
            return quote!(if #len > 0 { #recalled #found for #turn in (0..#len).rev() { #fetch #single } });
        }
        let passes = self.plan.early_passes(body);
        let early = (1..=passes.values().copied().max().unwrap_or(0)).map(Some);
        let fours = early.chain([None]).map(|early| {
            Backward { passes: passes.clone(), early, ..self.inside(body, 4) }.blocks(
                body,
                |code| code!(span => for __block in 0..#len / 4 { let #turn = __rt::position::block::<4>(__block); #code }),
            )
        });
        // The last turns are written out, or the optimiser prepares to vectorise them.
        let two = self.inside(body, 2).blocks(body, |code| quote!(let #turn = #len & !3; #code));
        let matters = self.plan.sums_that_may_lose(body).map_or(quote!(true), |cells| {
            let adjoints = cells.into_iter().map(|cell| names.cell_adjoint(cell));
            quote!(false #(|| !#adjoints.is_zero())*)
        });
        quote!(if #len > 0 {
            #recalled
            if #matters {
                #found
                #(#fours)*
                if #len & 2 != 0 { #two }
                if #len & 1 != 0 { let #turn = #len - 1; #single }
            }
        })
    }
}
