import java.math.BigDecimal;
import java.net.URI;
import java.sql.*;
import java.time.*;
import java.util.*;
import org.postgresql.PGResultSetMetaData;

/** Checks the JDBC driver against the database that DATABASE_URL names. A failure is an exception. */
class Jdbc {
    public static void main(String[] args) throws SQLException {
        URI url = URI.create(System.getenv("DATABASE_URL"));
        String address = "jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + url.getPath();
        try (Connection conn = DriverManager.getConnection(address, url.getUserInfo(), null)) {
            conn.createStatement().execute("""
                CREATE TABLE orders (region int, id bigint, note varchar(10) UNIQUE, total numeric(8,2) DEFAULT 0.00,
                    placed timestamptz, parts int[], PRIMARY KEY (id, region));
                COMMENT ON TABLE orders IS 'What was ordered';
                CREATE VIEW totals AS SELECT sum(total) AS total FROM orders""");
            batches(conn);
            fetchSize(conn);
            resultMetadata(conn);
            databaseMetadata(conn.getMetaData());
        }
    }

    /** After five runs the driver names a statement and asks for binary results. */
    static void batches(Connection conn) throws SQLException {
        OffsetDateTime placed = OffsetDateTime.parse("2024-02-29T01:02:03.456Z");
        PreparedStatement insert = conn.prepareStatement("INSERT INTO orders VALUES (1, ?, ?, ?, ?, ?)");
        for (int id = 1; id <= 300; id++) {
            insert.setLong(1, id);
            insert.setString(2, "é" + id);
            insert.setBigDecimal(3, BigDecimal.valueOf(id, 2));
            insert.setObject(4, placed);
            insert.setArray(5, conn.createArrayOf("int4", new Integer[] {id, null}));
            insert.addBatch();
        }
        expect(300, Arrays.stream(insert.executeBatch()).sum());
        PreparedStatement select = conn.prepareStatement("SELECT note, total, placed, parts FROM orders WHERE id = ?");
        for (int id = 1; id <= 8; id++) {
            select.setInt(1, id);
            ResultSet row = select.executeQuery();
            row.next();
            expect(List.of("é" + id, BigDecimal.valueOf(id, 2), placed, Arrays.asList(id, null)),
                List.of(row.getString(1), row.getBigDecimal(2), row.getObject(3, OffsetDateTime.class),
                    Arrays.asList((Object[]) row.getArray(4).getArray())));
        }
    }

    static void fetchSize(Connection conn) throws SQLException {
        conn.setAutoCommit(false);
        conn.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        Statement paged = conn.createStatement();
        paged.setFetchSize(7);
        ResultSet rows = paged.executeQuery("SELECT id FROM orders ORDER BY id");
        Savepoint before = conn.setSavepoint();
        expect(300, conn.createStatement().executeUpdate("DELETE FROM orders"));
        expect(300, read(rows, "id").size());
        conn.rollback(before);
        conn.setAutoCommit(true);
        expect(List.of("451.50"), read(paged.executeQuery("TABLE totals"), "total"));
    }

    static void resultMetadata(Connection conn) throws SQLException {
        ResultSetMetaData columns = conn.createStatement().executeQuery("SELECT id AS key, total FROM orders").getMetaData();
        expect(List.of("orders", "id", ResultSetMetaData.columnNoNulls, "numeric", 8, 2),
            List.of(columns.getTableName(1), ((PGResultSetMetaData) columns).getBaseColumnName(1), columns.isNullable(1),
                columns.getColumnTypeName(2), columns.getPrecision(2), columns.getScale(2)));
    }

    static void databaseMetadata(DatabaseMetaData meta) throws SQLException {
        expect(List.of(15, 63, 32), List.of(meta.getDatabaseMajorVersion(), meta.getMaxTableNameLength(), meta.getMaxColumnsInIndex()));
        expect(true, read(meta.getCatalogs(), "TABLE_CAT").contains(meta.getConnection().getCatalog()));
        expect(List.of("information_schema", "pg_catalog", "public"), read(meta.getSchemas(), "TABLE_SCHEM"));
        expect(List.of("orders TABLE What was ordered", "totals VIEW null"),
            read(meta.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE", "REMARKS"));
        expect(List.of("region int4 10 NO null", "id int8 19 NO null", "note varchar 10 YES null", "total numeric 8 YES 0.00",
                "placed timestamptz 35 YES null", "parts _int4 10 YES null"),
            read(meta.getColumns(null, "public", "orders", "%"), "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "IS_NULLABLE", "COLUMN_DEF"));
        expect(List.of("id 1 orders_pkey", "region 2 orders_pkey"),
            read(meta.getPrimaryKeys(null, "public", "orders"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"));
        expect(List.of("orders_note_key note", "orders_pkey id", "orders_pkey region"),
            read(meta.getIndexInfo(null, "public", "orders", true, false), "INDEX_NAME", "COLUMN_NAME"));
        expect(List.of("region", "id"), read(meta.getBestRowIdentifier(null, "public", "orders", 0, false), "COLUMN_NAME"));
        expect(List.of(), read(meta.getImportedKeys(null, "public", "orders"), "FK_NAME"));
        expect(List.of(), read(meta.getUDTs(null, "public", "hstore", null), "TYPE_NAME"));
        expect(List.of(), read(meta.getProcedures(null, "public", "%"), "PROCEDURE_NAME"));
        expect(true, read(meta.getTablePrivileges(null, "public", "orders"), "GRANTEE", "PRIVILEGE").contains("gsql SELECT"));
        expect(true, read(meta.getTypeInfo(), "TYPE_NAME", "DATA_TYPE").contains("int4 " + Types.INTEGER));
        expect(true, read(meta.getFunctions(null, "pg_catalog", "upper"), "FUNCTION_NAME").contains("upper"));
        expect(true, meta.getSQLKeywords().contains("ilike"));
    }

    /** Returns each row's values of the named columns, joined by blanks. */
    static List<String> read(ResultSet rows, String... columns) throws SQLException {
        List<String> lines = new ArrayList<>();
        while (rows.next()) {
            StringJoiner line = new StringJoiner(" ");
            for (String column : columns) {
                line.add(rows.getString(column));
            }
            lines.add(line.toString());
        }
        return lines;
    }

    static void expect(Object want, Object got) {
        if (!want.equals(got)) {
            throw new AssertionError("got " + got + ", want " + want);
        }
    }
}
