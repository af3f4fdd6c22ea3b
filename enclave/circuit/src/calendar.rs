//! The Gregorian calendar, by Howard Hinnant's method: years begin in March, and repeat every 400.

use crate::{Builder, Number};

const ERA_DAYS: i64 = 146_097;
/// From the first of March of the year 0 to 1970.
const EPOCH: i64 = 719_468;

pub(crate) struct Date {
    pub(crate) year: Number,
    pub(crate) month: Number,
    pub(crate) day: Number,
}

pub(crate) fn date(c: &Builder, days: &Number) -> Date {
    let Date { year, month, day } = unbounded(c, days);
    // The years of the range's ends make it as narrow as it can be, so that grouping by it has a small bound.
    let year_of = |end| unbounded(c, &Number::constant(end)).year.known(c);
    let (least, most) = (year_of(days.least).unwrap_or(year.least), year_of(days.most).unwrap_or(year.most));
    Date { year: year.ranging(c, least, most), month, day }
}

fn unbounded(c: &Builder, days: &Number) -> Date {
    let line = |number: &Number, slope: i64, offset: i64| {
        number.times(c, &Number::constant(slope)).plus(c, &Number::constant(offset))
    };
    let over = |number: &Number, by: i64| number.floored(c, by).0;
    let (era, of_era) = line(days, 1, EPOCH).floored(c, ERA_DAYS);
    let leaps = over(&of_era, 1460).minus(c, &over(&of_era, 36_524)).plus(c, &over(&of_era, ERA_DAYS - 1));
    let year = over(&of_era.minus(c, &leaps).ranging(c, 0, ERA_DAYS), 365).ranging(c, 0, 399);
    let start = line(&year, 365, 0).plus(c, &over(&year, 4)).minus(c, &over(&year, 100));
    let of_year = of_era.minus(c, &start).ranging(c, 0, 365);
    let month = over(&line(&of_year, 5, 2), 153);
    let day = line(&of_year, 1, 1).minus(c, &over(&line(&month, 153, 2), 5)).ranging(c, 1, 31);
    let (is_next_year, month) = line(&month, 1, 2).floored(c, 12);
    Date { year: line(&era, 400, 0).plus(c, &year).plus(c, &is_next_year), month: line(&month, 1, 1), day }
}
