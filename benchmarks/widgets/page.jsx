// What every library's pages share: the data, and the state that the benchmark takes for the truth.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

export const COUNTRIES = ["Denmark", "Finland", "Iceland", "Norway", "Sweden"];
export const TOPPINGS = ["Basil", "Mushrooms", "Olives", "Onions", "Peppers"];
export const CITIES = ["Bergen", "Lisbon", "London", "Osaka", "Oslo", "Ottawa", "Paris"];
export const ROOMS = Array.from({ length: 500 }, (_, n) => `Room ${n + 1}`);
export const SHIPPING = ["Standard", "Express", "Pickup"];
export const VIEWS = ["List", "Board", "Calendar"];
export const TABS = ["Profile", "Billing", "Security"];
export const ACTIONS = ["Rename", "Archive", "Delete"];
export const SECTIONS = ["Delivery", "Returns", "Warranty"];
export const FILES = { Documents: ["Invoice", "Report"], Pictures: ["Beach", "Garden"] };
export const COLUMNS = { name: "Name", age: "Age", city: "City", team: "Team" };
export const PEOPLE = [
  { id: 1, name: "Ada Lovelace", age: 36, city: "London", team: "Research" },
  { id: 2, name: "Grace Hopper", age: 85, city: "Lisbon", team: "Compilers" },
  { id: 3, name: "Alan Turing", age: 41, city: "Bergen", team: "Security" },
  { id: 4, name: "Mary Jackson", age: 29, city: "Ottawa", team: "Flight" },
];
export const CROWD = Array.from({ length: 100 }, (_, n) => (
  { id: n + 1, name: `Member ${n + 1}`, age: 20 + (n % 50), city: CITIES[n % 7], team: `Team ${n % 9}` }
));

/** `useState`, with the value and its setter on `window.widget`. The value must be JSON. */
export function useValue(initial) {
  const [value, set] = useState(initial);
  useEffect(() => {
    window.widget = { value, set };
  }, [value]);
  return [value, set];
}

/** The same for an object, with a setter that changes some of its fields. */
export function useFields(initial) {
  const [value, set] = useValue(initial);
  return [value, (fields) => set((old) => ({ ...old, ...fields }))];
}

/** The people in an order such as "age asc". */
export function sorted(order) {
  if (!order) return PEOPLE;
  const [field, way] = order.split(" ");
  return PEOPLE.toSorted((a, b) => (a[field] > b[field] ? 1 : -1) * (way === "asc" ? 1 : -1));
}

export const toggled = (list, item) => (list.includes(item) ? list.filter((x) => x !== item) : [...list, item]);

/** Show the widget that the address names, as in `mui.html?slider`. */
export function show(widgets, Provider = ({ children }) => children) {
  window.widgets = Object.keys(widgets);
  const Widget = widgets[location.search.slice(1)];
  if (!Widget) return;
  createRoot(document.getElementById("root")).render(
    <Provider>
      <main style={{ width: 720, padding: 32 }}>
        <h1>Example</h1>
        <Widget />
      </main>
    </Provider>,
  );
}
