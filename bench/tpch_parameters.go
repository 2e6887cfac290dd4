package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// The values that the specification draws parameters from. A region's nations stand at its index.
var (
	regions = []string{"AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"}
	nations = [][]string{
		{"ALGERIA", "ETHIOPIA", "KENYA", "MOROCCO", "MOZAMBIQUE"},
		{"ARGENTINA", "BRAZIL", "CANADA", "PERU", "UNITED STATES"},
		{"CHINA", "INDIA", "INDONESIA", "JAPAN", "VIETNAM"},
		{"FRANCE", "GERMANY", "ROMANIA", "RUSSIA", "UNITED KINGDOM"},
		{"EGYPT", "IRAN", "IRAQ", "JORDAN", "SAUDI ARABIA"},
	}
	segments  = strings.Fields("AUTOMOBILE BUILDING FURNITURE HOUSEHOLD MACHINERY")
	shipModes = []string{"AIR", "FOB", "MAIL", "RAIL", "REG AIR", "SHIP", "TRUCK"}
	grades    = strings.Fields("ECONOMY LARGE MEDIUM PROMO SMALL STANDARD")
	finishes  = strings.Fields("ANODIZED BRUSHED BURNISHED PLATED POLISHED")
	metals    = strings.Fields("BRASS COPPER NICKEL STEEL TIN")
	sizes     = strings.Fields("JUMBO LG MED SM WRAP")
	packings  = strings.Fields("BAG BOX CAN CASE DRUM JAR PACK PKG")
	colors    = strings.Fields(`almond antique aquamarine azure beige bisque black blanched blue blush brown burlywood
		burnished chartreuse chiffon chocolate coral cornflower cornsilk cream cyan dark deep dim dodger drab firebrick
		floral forest frosted gainsboro ghost goldenrod green grey honeydew hot indian ivory khaki lace lavender lawn
		lemon light lime linen magenta maroon medium metallic midnight mint misty moccasin navajo navy olive orange
		orchid pale papaya peach peru pink plum powder puff purple red rose rosy royal saddle salmon sandy seashell
		sienna sky slate smoke snow spring steel tan thistle tomato turquoise violet wheat white yellow`)
)

// drawParameters returns, for each query, its usual parameters and those that replace them, in pairs.
func drawParameters(d parameterGenerator) [22][]string {
	twoNations, twoModes := d.Perm(25), d.Perm(len(shipModes))
	market, discount := d.IntN(25), d.between(2, 9)
	return [22][]string{
		{"1998-09-02", day(1998, 12, 1-d.between(60, 120))},
		{"p_size = 15", fmt.Sprint("p_size = ", d.between(1, 50)), "BRASS", d.pick(metals), "EUROPE", d.pick(regions)},
		{"BUILDING", d.pick(segments), "1995-03-15", day(1995, 3, d.between(1, 31))},
		period("1993-07-01", "1993-10-01", d.IntN(58), 3),
		append(d.year(), "ASIA", d.pick(regions)),
		append(d.year(), "0.05", fmt.Sprintf("0.%02d", discount-1), "0.07", fmt.Sprintf("0.%02d", discount+1),
			"< 24", fmt.Sprint("< ", d.between(24, 25))),
		{"FRANCE", nation(twoNations[0]), "GERMANY", nation(twoNations[1])},
		{"BRAZIL", nation(market), "AMERICA", regions[market/5], "ECONOMY ANODIZED STEEL", d.pick(grades, finishes, metals)},
		{"green", d.pick(colors)},
		period("1993-10-01", "1994-01-01", d.between(1, 24), 3),
		{"GERMANY", nation(d.IntN(25))},
		append(d.year(), "MAIL", shipModes[twoModes[0]], "SHIP", shipModes[twoModes[1]]),
		{
			"special", d.pick(strings.Fields("express pending special unusual")),
			"requests", d.pick(strings.Fields("accounts deposits packages requests")),
		},
		period("1995-09-01", "1995-10-01", d.IntN(60), 1),
		period("1996-01-01", "1996-04-01", d.IntN(58), 3),
		{"Brand#45", d.brand(), "MEDIUM POLISHED", d.pick(grades, finishes), "49, 14, 23, 45, 19, 3, 36, 9", d.distinct(8, 1, 50, "%d")},
		{"Brand#23", d.brand(), "MED BOX", d.pick(sizes, packings)},
		{"> 300", fmt.Sprint("> ", d.between(312, 315))},
		d.brandsAndQuantities(),
		append(d.year(), "forest", d.pick(colors), "CANADA", nation(d.IntN(25))),
		{"SAUDI ARABIA", nation(d.IntN(25))},
		{"'13', '31', '23', '29', '30', '18', '17'", d.distinct(7, 10, 34, "'%d'")},
	}
}

func nation(number int) string { return nations[number/5][number%5] }

func day(year, month, day int) string {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// period replaces two dates with the ends of some months, the first of which counts from January 1993.
func period(from, to string, first, months int) []string {
	return []string{from, day(1993, 1+first, 1), to, day(1993, 1+first+months, 1)}
}

type parameterGenerator struct{ *rand.Rand }

func (d parameterGenerator) between(low, high int) int { return low + d.IntN(high-low+1) }

// pick joins a word from each list.
func (d parameterGenerator) pick(lists ...[]string) string {
	words := make([]string, len(lists))
	for i, list := range lists {
		words[i] = list[d.IntN(len(list))]
	}
	return strings.Join(words, " ")
}

func (d parameterGenerator) distinct(count, low, high int, format string) string {
	var list []string
	for _, n := range d.Perm(high - low + 1)[:count] {
		list = append(list, fmt.Sprintf(format, low+n))
	}
	return strings.Join(list, ", ")
}

func (d parameterGenerator) year() []string {
	return period("1994-01-01", "1995-01-01", 12*d.IntN(5), 12)
}

func (d parameterGenerator) brand() string {
	return fmt.Sprintf("Brand#%d%d", d.between(1, 5), d.between(1, 5))
}

// brandsAndQuantities lists the longer quantities first, since "1" starts "10".
func (d parameterGenerator) brandsAndQuantities() []string {
	pairs := []string{"Brand#12", d.brand(), "Brand#23", d.brand(), "Brand#34", d.brand()}
	for _, limits := range [][2]int{{20, 30}, {10, 20}, {1, 10}} {
		quantity := d.between(limits[0], limits[1])
		for _, test := range []string{"l_quantity >= ", "l_quantity <= "} {
			pairs = append(pairs, fmt.Sprint(test, limits[0]), fmt.Sprint(test, quantity))
		}
	}
	return pairs
}
