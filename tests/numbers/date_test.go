package numbers

import (
	"fmt"
	"testing"
	"time"
)

func TestCalendar(t *testing.T) {
	split := compile(t, `time => {
		const d = new Date(time);
		const parts = [d.getFullYear(), d.getMonth(), d.getDate(), d.getHours(), d.getMinutes(), d.getSeconds(), d.getMilliseconds()];
		const rebuilt = new Date(0);
		rebuilt.setFullYear(...parts);
		return [...parts, d.getDay(), rebuilt.setHours(...parts.slice(3)) === time, Date.parse(d.toISOString()) === time].join(" ");
	}`)
	random := seeded()
	for range 10000 {
		span := pick[int64](random, 4e12, 1e14, 8.6e15)
		moment := time.UnixMilli(random.Int64N(2*span) - span).UTC()
		want := fmt.Sprintf("%d %d %d %d %d %d %d %d true true", moment.Year(), moment.Month()-1, moment.Day(),
			moment.Hour(), moment.Minute(), moment.Second(), moment.Nanosecond()/1e6, moment.Weekday())
		split.expect(t, want, float64(moment.UnixMilli()))
	}
}

var dateLayouts = []string{
	time.RFC3339, time.RFC1123Z, time.RubyDate, "Mon Jan 02 2006 15:04:05 GMT-0700 (Somewhere)",
	"January 2, 2006 3:04:05 PM -07:00", "1/2/2006 15:04:05 -0700", "2006-01-02 15:04:05Z07:00",
}

// Whatever the text, the result is a time value.
const dateIsSoundSource = `text => {
	const time = Date.parse(text);
	return Object.is(time, new Date(time).getTime());
}`

func TestDateParsing(t *testing.T) {
	parse, isSound, random := compile(t, `text => Date.parse(text)`), compile(t, dateIsSoundSource), seeded()
	for range 5000 {
		zone := time.FixedZone("", (random.IntN(97)-48)*15*60)
		moment := time.Unix(random.Int64N(2e11)-2e10, 0).In(zone)
		text := moment.Format(pick(random, dateLayouts...))
		parse.expect(t, fmt.Sprint(moment.UnixMilli()), text)
		isSound.expect(t, "true", mutate(random, text, "0123456789+-:./ ()TZap€"))
	}
}

func FuzzDateParse(f *testing.F) {
	isSound := compile(f, dateIsSoundSource)
	for _, layout := range dateLayouts {
		f.Add(time.Unix(1798884000, 0).UTC().Format(layout))
	}
	f.Fuzz(func(t *testing.T, text string) { isSound.expect(t, "true", text) })
}
