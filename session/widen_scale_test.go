package session_test

import "testing"

// unconstrainedPrices creates a table whose column price has the scale 2 and no declared precision.
const unconstrainedPrices = `
	CREATE TABLE prices AS SELECT 1 AS id, 100.10 AS price                  => SELECT 1
	ALTER TABLE prices ADD PRIMARY KEY (id), ADD CHECK (price > 0)          => ALTER TABLE
	CREATE VIEW doubled AS SELECT id, price * 2 AS price FROM prices        => CREATE VIEW`

func TestWritesWidenUnconstrainedScale(t *testing.T) {
	for statement, expected := range map[string]string{
		"INSERT INTO prices VALUES (2, 0.5000), (3, '7')                                       => INSERT 0 2":  "215.20",
		"INSERT INTO prices VALUES (2, 0.004), (3, '0.00050')                                  => INSERT 0 2":  "200.2090",
		"INSERT INTO prices VALUES (2, 0.1::float8 / 8)                                        => INSERT 0 1":  "200.2250",
		"INSERT INTO prices SELECT 2, price * 0.5 FROM prices                                  => INSERT 0 1":  "300.300",
		"INSERT INTO prices VALUES (1, 1) ON CONFLICT (id) DO UPDATE SET price = 0.001         => INSERT 0 1":  "0.002",
		"UPDATE prices SET price = price * 1.01 RETURNING price                                => 101.1010":    "202.2020",
		"UPDATE prices SET (id, price) = (SELECT 5, 0.125)                                     => UPDATE 1":    "0.250",
		"INSERT INTO prices VALUES (2, 0.12345678901234567)                                    => ERROR 22003": "200.20",
		"INSERT INTO prices SELECT 2, price::float8 / 8 FROM prices                            => ERROR 22003": "200.20",
		"INSERT INTO prices VALUES (1, 0.001)                                                  => ERROR 23505": "200.20",
		"INSERT INTO prices VALUES (2, -0.001)                                                 => ERROR 23514": "200.20",
		"BEGIN; UPDATE prices SET price = 0.001; ROLLBACK                       => BEGIN; UPDATE 1; ROLLBACK":  "200.20",
	} {
		owner, _ := twoUsers(t)
		owner.expect(unconstrainedPrices + "\n" + statement + "\nSELECT sum(price) FROM doubled => " + expected)
	}
}

func TestWideningNeedsOnlyThePrivilegeOfTheWrite(t *testing.T) {
	owner, writer := twoUsers(t)
	owner.expect(unconstrainedPrices + "\nCREATE ROLE writer => CREATE ROLE")
	writer.expect(`
		SET ROLE writer                      => SET
		INSERT INTO prices VALUES (2, 0.004) => ERROR 42501`)
	owner.expect(`
		SELECT price FROM prices             => 100.10
		GRANT INSERT ON prices TO writer     => GRANT`)
	writer.expect("INSERT INTO prices VALUES (2, 0.004) => INSERT 0 1")
	owner.expect("SELECT sum(price) FROM prices => 100.104")
}
