package random

import "strings"

// A template has placeholders in braces:
//
//	{int}, {text}…   an expression of that kind
//	{T}, {U}         an expression of the template's own kind, or of one other kind
//	{@int}           a column, the same one throughout the template
//	{?T}, {?U}       a subquery with one column of that kind, and {?UU} with two
//	{a|b}            one of these words
//
// A template that starts with "cpu " need not run on the GPU.

func splitLines(text string) []string {
	templates := strings.Split(strings.TrimSpace(text), "\n")
	for i := range templates {
		templates[i] = strings.TrimSpace(templates[i])
	}
	return templates
}

// anyKind and total never fail. So an error in a query made of them is a fault, whichever rows a plan reads.
var anyKind = splitLines(`
	CASE WHEN {bool} THEN {T} ELSE {T} END
	CASE WHEN {bool} THEN {T} WHEN {bool} THEN {T} END
	CASE {U} WHEN {U} THEN {T} ELSE {T} END
	coalesce({T}, {T})
	nullif({T}, {T})
	{greatest|least}({T}, {T})`)

var scalarSubqueries = splitLines(`
	(SELECT x FROM {?T} s (x) ORDER BY x {ASC|DESC} NULLS {FIRST|LAST} LIMIT 1 OFFSET {0|0|1})`)

var testsOfSubqueries = splitLines(`
	{|NOT} EXISTS {?U}
	{U} {|NOT} IN {?U}
	({U}, {U}) {|NOT} IN {?UU}
	{U} {=|<>|<|>=} {ANY|ALL} {?U}
	(SELECT count({*|x|DISTINCT x}) FROM {?U} s (x)) {=|<|>} {int}`)

var total = map[kind][]string{
	"bool": splitLines(`
		{U} {=|=|<>|<|<=|>|>=} {U}
		{U} {=|=|<>|<|<=|>|>=} {U}
		{int} {=|<|>=} {bigint}
		{bigint} {=|<|>=} {numeric}
		{int} {=|<|>=} {float8}
		{numeric} {=|<|>=} {float8}
		{date} {=|<|>=} {timestamp}
		{timestamp} {=|<|>=} {timestamptz}
		{date} {=|<|>=} {timestamptz}
		{interval} {=|<|>=} {interval}
		{text}::char(3) {=|<} {text}::char(2)
		{U} IS {|NOT} NULL
		{U} IS {|NOT} DISTINCT FROM {U}
		{U} {|NOT} BETWEEN {|SYMMETRIC} {U} AND {U}
		{U} {|NOT} IN ({U}, {U}, {U})
		{int} {|NOT} IN (0, 2, {3|NULL}, 100)
		({int}, {U}) {=|<>|<|>=} ({int}, {U})
		{bool} {AND|OR} {bool}
		{bool} {AND|OR} {bool}
		NOT {bool}
		{bool} IS {|NOT} {TRUE|FALSE|UNKNOWN}
		{text} {|NOT} {LIKE|ILIKE} {'a%'|'%a'|'_'|'%b_'|'%é%'|'a\%'|''|'%same%b'}
		{text} LIKE {text}
		starts_with({text}, {text})
		({date}, {date}) OVERLAPS ({date}, {date})
		{text} {~|~*|!~} {'^a'|'[0-9]$'|'.b'|'^.$'}`),
	"int": splitLines(`
		{int} % 100 {+|-|*} ({int} % 100)
		{int} {/|%} {2|3|-7}
		CASE WHEN {@int} > 0 THEN {int} {/|%} {@int} END
		CASE WHEN {@int} BETWEEN -9 AND 9 THEN {@int} * 1000 ELSE {int} END
		{int} {&|#} {int}
		{int} >> {1|31}
		abs({int} / 2)
		{bool}::int
		{length|octet_length|ascii}({text})
		strpos({text}, {text})
		{date} - {date}
		({bigint} % 1000)::smallint::int
		({numeric} % 1000)::int
		num_nulls({U}, {int})
		width_bucket({numeric}, -2, 3, 4)`),
	"bigint": splitLines(`
		{int}::bigint {+|-|*} {int}
		{bigint} / 4 {+|-} {bigint} / 4
		{bigint} {/|%} {2|-3|4294967296}
		{bigint} & {bigint}
		gcd({int}::bigint, {int})
		extract(epoch FROM {timestamptz})::bigint`),
	"numeric": splitLines(`
		{numeric} {+|-} {numeric}
		{@numeric} * {int}
		{@numeric} * {@numeric}
		{bigint} + {numeric}
		{numeric} % {2|0.3|-7}
		{-|abs|sign|floor|ceil|round|trunc}({numeric})
		{round|trunc}({numeric}, {-1|1|2})
		div({@numeric}, {3|0.7})
		extract({year|quarter|month|week|day|dow|doy|isoyear|century|epoch} FROM {date})
		extract({year|month|day|hour|minute|second|isodow|decade|epoch} FROM {timestamp})
		extract({year|week|day|hour|minute|milliseconds|timezone|epoch} FROM {timestamptz})
		extract({year|month|day|hour|second|epoch} FROM {@interval})
		extract({month|day|hour} FROM age({timestamptz}, {timestamptz}))
		extract({day|hour} FROM {timestamp} - {timestamp})`),
	"float8": splitLines(`
		{float8} / 2 {+|-} {float8} / 2
		{float8} * {0.5|-1|0}
		{-|abs|sign|floor|ceil|round|trunc}({float8})
		sqrt(abs({float8}))
		{int}::{float8|real::float8}
		{bigint}::float8
		{numeric}::float8
		date_part({'month'|'hour'|'second'}, {timestamp})`),
	"text": splitLines(`
		{text} || {text}
		{text} || {int}
		concat({text}, {bigint}, {bool})
		concat_ws({text}, {text}, {int})
		{lower|upper|initcap|reverse|btrim|ltrim|rtrim|md5}({text})
		{btrim|ltrim|rtrim}({text}, {text})
		{left|right|substr}({text}, {int} % 5)
		substr({text}, {int} % 5, {0|1|3})
		{lpad|rpad}({text}, {int} % 7, {text})
		{replace|translate}({text}, {text}, {text})
		split_part({text}, {text}, {1|2|-1})
		repeat({text}, {int} % 3)
		overlay({text} PLACING {text} FROM {1|3})
		{text}::{varchar(2)|char(2)}::text
		to_hex({bigint})
		{date}::text
		{timestamptz}::text
		to_char({timestamptz}, {'YYYY-MM'|'Dy HH12 am OF'|'IYYY-IW FMDDth BC'})
		cpu regexp_replace({text}, {'[a-b]'|'.$'}, '<\&>', 'g')
		cpu quote_{ident|literal|nullable}({text})`),
	"date": splitLines(`
		{date} {+|-} {int} % 1000
		{timestamp}::date
		{timestamptz}::date
		make_date(2024, abs({int} % 12) + 1, 28)`),
	"timestamp": splitLines(`
		{timestamp} {+|-} {interval}
		{date} + {interval}
		{date} + {timestamp}::time
		date_trunc({'second'|'hour'|'day'|'week'|'month'|'quarter'|'year'|'century'}, {timestamp})
		{timestamptz}::timestamp
		{timestamptz} AT TIME ZONE {'UTC'|'Europe/Dublin'|'Australia/Lord_Howe'}
		date_bin('7 hours', {timestamp}, '2001-01-01')`),
	"timestamptz": splitLines(`
		{timestamptz} {+|-} {interval}
		date_trunc({'minute'|'hour'|'day'|'week'|'month'|'year'}, {timestamptz})
		{timestamp}::timestamptz
		{date}::timestamptz
		{timestamp} AT TIME ZONE {'Europe/Oslo'|'America/Sao_Paulo'}`),
	"interval": splitLines(`
		{@interval} {+|-} {interval}
		-{interval}
		{interval} {*|/} {2|0.3}
		justify_{days|hours|interval}({interval})
		make_interval(days => {int} % 50, mins => {int} % 999)`),
}

// partial templates fail for some values. They stand only at the top of a query on one table, where
// it is certain which rows they meet.
var partial = splitLines(`
	{int} {+|-|*|/|%} {int}
	{bigint} {+|-|*|/|%} {bigint}
	{bigint} {+|*|/} {int}
	{-|abs}({int})
	{-|abs}({bigint})
	({int} % 40000)::smallint {+|*} ({int} % 200)::smallint
	{gcd|lcm}({bigint}, {bigint})
	{numeric} % {numeric}
	{float8} {+|-|*|/} {float8}
	{float8}::real {+|*|/} {float8}::real
	sqrt({float8})
	{bigint}::{int|smallint|real|numeric(10,2)}
	{numeric}::{int|smallint|bigint|real|numeric(5,1)}
	{float8}::{int|bigint|real}
	nullif({text}, 'NULL')::{int|bigint|bool|numeric(9,2)}
	cpu {@float8}::text
	cpu {interval}::text
	substr({text}, {int}, {int})
	{left|right}({text}, {int} / 2)
	split_part({text}, {text}, {int} % 9)
	overlay({text} PLACING {text} FROM {int} FOR {int})
	chr({int})
	{date} {+|-} {int} / 2
	make_date({int} % 9999, {int}, {int})
	make_time({int}, {int}, {int} % 70)
	{interval} {*|/} ({int} % 1000)
	{timestamp}::time {+|-} {interval}
	age({timestamp}, {timestamp})
	{timestamptz} - {timestamptz}
	width_bucket({numeric}, {numeric}, {numeric}, {int} % 50)`)

// aggregates give the same answer in any order of rows. The floats that they add are whole or not finite.
var aggregates = map[kind][]string{
	"bigint":  splitLines("count(*)\n count({|DISTINCT} {U})\n sum({|DISTINCT} {int})\n {min|max|bit_and|bit_or}({bigint})"),
	"int":     splitLines("{min|max|min|max|bit_xor}({int})"),
	"numeric": splitLines("sum({|DISTINCT} {bigint})\n {sum|min|max}({numeric})"),
	"float8":  splitLines("{min|max}({float8})\n sum(CASE WHEN {bool} THEN {'NaN'|'Infinity'|'-Infinity'|0} ELSE {int}::float8 END)"),
	"bool":    splitLines("bool_{and|or}({bool})"),
}

// orderedAggregates cannot be window functions.
var orderedAggregates = splitLines(`
	percentile_disc({0|0.3|0.5|1}) WITHIN GROUP (ORDER BY {T} {ASC|DESC})
	cpu mode() WITHIN GROUP (ORDER BY {T})`)

// inexactValues and inexactAggregates may differ in their last digits, so they stand only as a query's last column.
var (
	inexactValues = splitLines(`
		{@numeric} / nullif({int} % 100, 0)
		{sin|cos|atan|cbrt|exp}({int} % 10)
		{ln|log|sqrt}(abs({@numeric}) + 2)
		power(abs({int} % 10)::float8 + 1, {0.5|-2|3})`)
	inexactAggregates = splitLines(`
		avg({|DISTINCT} {int})
		avg({numeric})
		{var_pop|var_samp|stddev_pop|stddev_samp}({int} % 100)
		{var_pop|stddev_samp}(({int} % 100)::float8)
		covar_{pop|samp}({int} % 10, {int} % 10)
		percentile_cont({0.25|0.5}) WITHIN GROUP (ORDER BY {int} % 1000)`)
)

// peerFrames have the same rows however ties are ordered, and rowFrames do not.
var (
	peerFrames = splitLines(`
		{|RANGE UNBOUNDED PRECEDING}
		RANGE BETWEEN CURRENT ROW AND {CURRENT ROW|UNBOUNDED FOLLOWING} {||EXCLUDE CURRENT ROW|EXCLUDE TIES}
		GROUPS BETWEEN {UNBOUNDED|2|1} PRECEDING AND {1 PRECEDING|CURRENT ROW|1 FOLLOWING} {||EXCLUDE GROUP}
		ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING`)
	rowFrames = splitLines(`
		{|ROWS 2 PRECEDING}
		ROWS BETWEEN {UNBOUNDED|3|1} PRECEDING AND {1 PRECEDING|CURRENT ROW|2 FOLLOWING} {|||EXCLUDE CURRENT ROW}
		ROWS BETWEEN {CURRENT ROW|1 FOLLOWING} AND {2|UNBOUNDED} FOLLOWING`)
	positionalFunctions = splitLines(`
		{lead|lag|first_value|last_value}({T})
		{lead|lag}({T}, {0|2|-1}, {T})
		nth_value({T}, {1|2})`)
)
