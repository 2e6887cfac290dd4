package sql

// MySQLRule names a Call that the MySQL dialect leaves to the binder, since its meaning depends on types.
type MySQLRule string

// MySQLRulePrefix starts the name of every rule.
const MySQLRulePrefix = "mysql:"

// These convert their one argument to the type that its context requires.
const (
	MySQLTruth           MySQLRule = "mysql:truth"  // a number is true unless it is 0
	MySQLValue           MySQLRule = "mysql:value"  // a boolean is 0 or 1, and char has no padding
	MySQLNumber          MySQLRule = "mysql:number" // integers have 64 bits, and floats are double
	MySQLWiden           MySQLRule = "mysql:wide"   // integers have 64 bits, strings are text, and all else stays
	MySQLText            MySQLRule = "mysql:text"
	MySQLTemporal        MySQLRule = "mysql:moment" // a date, a time or a local timestamp
	MySQLDateAsTimestamp MySQLRule = "mysql:clock"  // a date is its midnight
)

// These take numbers.
const (
	MySQLQuotient MySQLRule = "mysql:quotient"
	MySQLDiv      MySQLRule = "mysql:div"
	MySQLRound    MySQLRule = "mysql:round"
	MySQLTruncate MySQLRule = "mysql:trunc"
	MySQLFloor    MySQLRule = "mysql:floor"
	MySQLCeil     MySQLRule = "mysql:ceil"
	// MySQLRoundForDisplay rounds a value to the scale of a model: the same expression, but with MySQLQuotientModel,
	// which has the type of MySQL's quotient and no meaningful value.
	MySQLRoundForDisplay MySQLRule = "mysql:shown"
	MySQLQuotientModel   MySQLRule = "mysql:quotient model"
)

// The other rules.
const (
	// MySQLAddDays and MySQLAddTime add an interval. Only the first leaves a date a date.
	MySQLAddDays MySQLRule = "mysql:add days"
	MySQLAddTime MySQLRule = "mysql:add clock"
	// MySQLCompareWithLiterals readies its first argument for comparison with the others, which are quoted literals.
	MySQLCompareWithLiterals MySQLRule = "mysql:beside"
	// MySQLCompareWithTemporal reads its first argument, a string, as a timestamp if any other is a date or a timestamp.
	MySQLCompareWithTemporal MySQLRule = "mysql:moment beside"
	// MySQLColumnOr is its first argument if the query has such a column, or else its second.
	MySQLColumnOr MySQLRule = "mysql:column or"
)
