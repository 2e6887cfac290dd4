import { computed } from "@preact/signals";
import { openSheet, type View } from "../sheets";
import { catalog } from "./catalog";

export interface Example {
  title: string;
  about: string;
  view: View | "plan";
  sql: string;
}

const onSample: Example[] = [
  {
    title: "Monthly revenue",
    about: "A line for each category",
    view: "line",
    sql: `SELECT date_trunc('month', o.ordered)::date AS month,
       p.category,
       sum(o.quantity * p.price) AS revenue
FROM orders o
JOIN products p ON p.id = o.product_id
GROUP BY month, p.category
ORDER BY month, p.category;`,
  },
  {
    title: "Sales by country",
    about: "Three tables joined, as bars",
    view: "bar",
    sql: `SELECT c.country, p.category, sum(o.quantity * p.price) AS revenue, count(*) AS orders
FROM orders o
JOIN customers c ON c.id = o.customer_id
JOIN products p ON p.id = o.product_id
WHERE o.ordered >= '2025-12-01'
GROUP BY c.country, p.category
ORDER BY c.country, p.category;`,
  },
  {
    title: "Price and demand",
    about: "A dot for each product",
    view: "scatter",
    sql: `SELECT p.price, sum(o.quantity) AS units, p.category
FROM products p
JOIN orders o ON o.product_id = p.id
GROUP BY p.id, p.price, p.category;`,
  },
  {
    title: "A plan with its times",
    about: "Where each stage ran, how fast",
    view: "plan",
    sql: `EXPLAIN ANALYZE
SELECT c.name, sum(o.quantity * p.price) AS spent
FROM orders o
JOIN customers c ON c.id = o.customer_id
JOIN products p ON p.id = o.product_id
WHERE p.category = 'books'
GROUP BY c.name
ORDER BY spent DESC LIMIT 10;`,
  },
];

const onNothing: Example[] = [
  {
    title: "A damped wave",
    about: "Rows from a series, as a line",
    view: "line",
    sql: `SELECT n / 10.0::float8 AS t, sin(n / 10.0::float8) * exp(-n / 200.0::float8) AS height
FROM generate_series(0, 600) AS n;`,
  },
  {
    title: "100 million rows",
    about: "Long enough to watch or cancel",
    view: "table",
    sql: `SELECT n % 7 AS remainder, count(*), sum(n)
FROM generate_series(1, 100000000) AS n
GROUP BY remainder
ORDER BY remainder;`,
  },
];

const sampleColumns = ["customers.country", "products.category", "orders.shipped"];

export const hasSample = computed(() => {
  const present = catalog.value.tables.filter((table) => table.visible).flatMap((table) => table.columns.map(({ name }) => `${table.name}.${name}`));
  return sampleColumns.every((column) => present.includes(column));
});

export const examples = computed(() => (hasSample.value ? [...onSample, ...onNothing] : onNothing));

export function runExample({ sql, title, view }: Example): void {
  openSheet(sql, title).show(view === "plan" ? "table" : view);
}
