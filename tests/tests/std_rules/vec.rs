use crate::{drain, rows, weigh, weigh_rows};
use std::collections::VecDeque;

cases! {
    fn splices(x) {
        let mut v = x.to_vec();
        let removed = drain(v.splice(1..3, [x[0] * x[1]]));
        v.splice(..1, x.iter().map(|v| v * x[2]));
        v.splice(9.., Vec::new());
        removed + weigh(&v)
    }

    fn rotations_ranges_and_duplicates_by_key(x) {
        let mut queue: VecDeque<f64> = x.iter().map(|value| value * value).collect();
        queue.rotate_left(3);
        queue.rotate_right(1);
        let mut values = vec![x[0], x[0] * 1.0001, x[1], x[2]];
        values.dedup_by_key(|value| (*value * 7.3) as i64);
        queue.range(1..3).product::<f64>() * values[1] * values[2]
    }

    fn constants_replace_stale_slots(x) {
        let mut v = x.to_vec();
        let top = v.pop().unwrap();
        v.push(1.0);
        let mut total = weigh(&v) * top;
        v.truncate(1);
        v.resize(2, 2.0);
        v.extend_from_slice(&[3.0]);
        v.extend([4.0]);
        v.append(&mut vec![5.0]);
        v.insert(5, 6.0);
        total += weigh(&v);
        v.clear();
        v.reserve(4);
        total * v.pop().unwrap_or(x[1])
    }

    fn inserts_and_removes_anywhere(x) {
        let mut v = x.to_vec();
        let mut total = 0.0;
        for i in 0..40 {
            v.insert(i * 5 % 7, x[i % 6] * v[i % 5].cos());
            let before = v.clone();
            total += v.remove(i * 3 % 7) * before[2];
        }
        total + v.swap_remove(1) * v.swap_remove(4) * weigh(&v)
    }

    fn grows(x) {
        let mut v = Vec::new();
        v.resize(2, x[0]);
        v.extend_from_slice(&x[3..]);
        v.extend_from_within(1..3);
        v.resize_with(9, || x[1] * x[2]);
        let mut tail = v.split_off(4);
        tail[0] *= v[3];
        v.as_mut_slice()[0] = 1.0;
        tail.append(&mut v);
        v.push(x[5]);
        weigh(&tail.into_boxed_slice()) * weigh(v.as_slice())
    }

    fn drains(x) {
        let mut v = x.repeat(2);
        let front = drain(v.drain(1..3));
        let back = { drain(v.drain(6..=8).rev()) };
        drop(v.drain(..1));
        v.push(front);
        weigh(&v) * back + drain(v.drain(..))
    }

    fn sieves(x) {
        let mut v = x.to_vec();
        v.retain(|v| *v > -1.0);
        v.retain_mut(|v| {
            *v *= x[3];
            *v < 4.0
        });
        v.dedup_by(|next, kept| {
            let same_sign = *next * *kept > 0.0;
            if same_sign {
                *kept *= *next;
            }
            same_sign
        });
        let mut twice = vec![x[0], x[0], x[1], x[1], x[2]];
        twice.dedup();
        weigh(&v) * weigh(&twice)
    }

    fn rows_move_with_their_shadows(x) {
        let mut table = rows(x);
        let copy = table.clone();
        let mut row = table.remove(0);
        row[0] *= x[5];
        table.resize(4, row);
        table[3][1] *= x[2];
        table.last_mut().unwrap().push(x[4]);
        table.retain(|row| row.len() > 1);
        let mut last = table.pop().unwrap();
        last[0] *= x[3];
        table.insert(0, last);
        weigh_rows(&table) * weigh_rows(&copy)
    }

    fn popping_on_a_condition(x) {
        let mut stack = x.to_vec();
        let kept = stack.pop_if(|last| { *last *= x[0]; false }).unwrap_or(1.0);
        kept * stack.pop_if(|last| last.abs() < 9.0).unwrap() * stack[1]
    }

    fn popping_either_end_on_a_condition(x) {
        let mut queue = VecDeque::from(x.to_vec());
        let first = queue.pop_front_if(|first| { *first *= x[1]; true }).unwrap();
        let last = queue.pop_back_if(|last| last.abs() < 9.0).unwrap();
        queue.pop_back_if(|last| { *last *= first; false });
        first * last * queue[0] * queue[queue.len() - 1]
    }

    fn sliding_window(x) {
        let (mut window, mut total) = (VecDeque::new(), 0.0);
        for i in 0..50 {
            window.push_back(x[i % 6] * (0.1 * i as f64).cos());
            if window.len() > 3 {
                total += window.pop_front().unwrap() * window.back().unwrap() * window[1];
            }
        }
        total
    }

    fn deque_edits(x) {
        let mut queue = VecDeque::new();
        for i in 0..12 {
            queue.push_front(x[i % 6] + i as f64);
        }
        *queue.front_mut().unwrap() *= x[0];
        *queue.back_mut().unwrap() *= x[1];
        *queue.get_mut(3).unwrap() = 1.0;
        queue.swap(1, 7);
        queue.iter_mut().for_each(|v| *v *= x[2]);
        let taken = queue.remove(2).unwrap() + queue.pop_back().unwrap();
        queue.make_contiguous().reverse();
        queue.push_front(x[3]);
        let (front, back) = queue.as_slices();
        let taken = taken * drain(front.iter().chain(back).copied());
        taken * queue.front().unwrap() * queue.get(4).unwrap() + drain(queue.iter().copied())
    }
}
