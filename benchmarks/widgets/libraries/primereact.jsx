import "primeicons/primeicons.css";
import "primereact/resources/themes/lara-light-cyan/theme.css";
import { Accordion, AccordionTab } from "primereact/accordion";
import { PrimeReactProvider } from "primereact/api";
import { AutoComplete } from "primereact/autocomplete";
import { Button } from "primereact/button";
import { Calendar } from "primereact/calendar";
import { Checkbox } from "primereact/checkbox";
import { Chips } from "primereact/chips";
import { Column } from "primereact/column";
import { DataTable } from "primereact/datatable";
import { Dialog } from "primereact/dialog";
import { Dropdown } from "primereact/dropdown";
import { InputNumber } from "primereact/inputnumber";
import { InputOtp } from "primereact/inputotp";
import { InputSwitch } from "primereact/inputswitch";
import { InputText } from "primereact/inputtext";
import { InputTextarea } from "primereact/inputtextarea";
import { Menu } from "primereact/menu";
import { MultiSelect } from "primereact/multiselect";
import { Paginator } from "primereact/paginator";
import { RadioButton } from "primereact/radiobutton";
import { Rating } from "primereact/rating";
import { SelectButton } from "primereact/selectbutton";
import { Slider } from "primereact/slider";
import { TabPanel, TabView } from "primereact/tabview";
import { Tree } from "primereact/tree";
import { useEffect, useMemo, useRef, useState } from "react";
import * as P from "../page.jsx";

const Field = ({ label, children }) => (
  <div style={{ display: "flex", flexDirection: "column", gap: 8, width: 320 }}><label id="label" htmlFor="field">{label}</label>{children}</div>
);
const Beside = ({ id, label, children }) => (
  <div style={{ display: "flex", alignItems: "center", gap: 8, marginBottom: 8 }}>{children}<label htmlFor={id}>{label}</label></div>
);
const columns = (props) => Object.entries(P.COLUMNS).map(([field, header]) => <Column key={field} field={field} header={header} {...props?.(field)} />);

function useInput(initial, read = (e) => e.value) {
  const [value, set] = P.useValue(initial);
  return { value, onChange: (e) => set(read(e)) };
}

function StartDate() {
  const [value, set] = P.useValue("2026-03-10");
  const date = useMemo(() => value && new Date(`${value}T00:00`), [value]);
  return <Field label="Start date"><Calendar inputId="field" value={date} onChange={(e) => set(e.value instanceof Date ? e.value.toLocaleDateString("sv") : null)} /></Field>;
}

function Selecting({ column, ...props }) {
  const [value, set] = P.useValue([]);
  return (
    <DataTable value={P.PEOPLE} dataKey="id" selectionMode="checkbox" selection={P.PEOPLE.filter(({ id }) => value.includes(id))} onSelectionChange={(e) => set(e.value.map(({ id }) => id))} {...props}>
      <Column selectionMode="multiple" headerStyle={{ width: "3rem" }} frozen={props.scrollable} />
      {columns(column)}
    </DataTable>
  );
}

P.show({
  text: () => <Field label="Full name"><InputText id="field" {...useInput("Grace", (e) => e.target.value)} /></Field>,
  multiline: () => <Field label="Notes"><InputTextarea id="field" rows={5} {...useInput("None yet", (e) => e.target.value)} /></Field>,
  number() {
    const [value, set] = P.useValue(1);
    return <Field label="Quantity"><InputNumber inputId="field" value={value} onChange={(e) => set(e.value)} /></Field>;
  },
  select: () => <Field label="Country"><Dropdown inputId="field" options={P.COUNTRIES} {...useInput("Denmark")} /></Field>,
  multiselect: () => <Field label="Toppings"><MultiSelect inputId="field" options={P.TOPPINGS} placeholder="Pick some" {...useInput([])} /></Field>,
  autocomplete() {
    const [found, setFound] = useState([]);
    const search = (e) => setFound(P.CITIES.filter((city) => city.toLowerCase().startsWith(e.query.toLowerCase())));
    return <Field label="City"><AutoComplete inputId="field" suggestions={found} completeMethod={search} {...useInput("")} /></Field>;
  },
  virtual_select: () => <Field label="Room"><Dropdown inputId="field" options={P.ROOMS} virtualScrollerOptions={{ itemSize: 38 }} {...useInput("Room 1")} /></Field>,
  tags: () => <Field label="Keywords"><Chips inputId="field" {...useInput([])} /></Field>,
  checkbox() {
    const [value, set] = P.useValue(false);
    return <Beside id="terms" label="Accept terms"><Checkbox inputId="terms" checked={value} onChange={(e) => set(e.checked)} /></Beside>;
  },
  radio() {
    const [value, set] = P.useValue("Standard");
    return P.SHIPPING.map((way) => <Beside key={way} id={way} label={way}><RadioButton inputId={way} name="shipping" value={way} checked={value === way} onChange={(e) => set(e.value)} /></Beside>);
  },
  switch() {
    const [value, set] = P.useValue(false);
    return <Beside id="dark" label="Dark mode"><InputSwitch inputId="dark" checked={value} onChange={(e) => set(e.value)} /></Beside>;
  },
  slider: () => <Field label="Volume"><Slider aria-labelledby="label" {...useInput(30)} /></Field>,
  rating: () => <Field label="Quality"><Rating cancel={false} {...useInput(2)} /></Field>,
  segmented: () => <SelectButton options={P.VIEWS} {...useInput("List")} />,
  code_boxes: () => <Field label="Verification code"><InputOtp length={6} {...useInput("")} /></Field>,
  date: StartDate,
  calendar: StartDate,
  tabs() {
    const [value, set] = P.useValue("Profile");
    return (
      <TabView activeIndex={P.TABS.indexOf(value)} onTabChange={(e) => set(P.TABS[e.index])}>
        {P.TABS.map((tab) => <TabPanel key={tab} header={tab}>Your settings.</TabPanel>)}
      </TabView>
    );
  },
  menu() {
    const [value, change] = P.useFields({ open: false, chosen: null });
    const [menu, button, open] = [useRef(null), useRef(null), useRef(false)];
    const note = (now) => () => change({ open: (open.current = now) });
    useEffect(() => {
      if (value.open && !open.current) menu.current.show({ currentTarget: button.current });
    }, [value.open]);
    return (
      <>
        <Menu popup id="actions" ref={menu} model={P.ACTIONS.map((label) => ({ label, command: () => change({ chosen: label }) }))} onShow={note(true)} onHide={note(false)} />
        <Button ref={button} label="Actions" aria-controls="actions" aria-haspopup onClick={(e) => menu.current.toggle(e)} />
      </>
    );
  },
  dialog() {
    const [value, change] = P.useFields({ open: false, inside: false, behind: false });
    const box = (key) => <Beside id={key} label="Notify me"><Checkbox inputId={key} checked={value[key]} onChange={(e) => change({ [key]: e.checked })} /></Beside>;
    return (
      <>
        {box("behind")}
        <Button label="Edit" onClick={() => change({ open: true })} />
        <Dialog header="Preferences" visible={value.open} style={{ width: "50vw" }} onHide={() => change({ open: false })}>{box("inside")}</Dialog>
      </>
    );
  },
  accordion() {
    const [value, set] = P.useValue(null);
    return (
      <Accordion activeIndex={value && P.SECTIONS.indexOf(value)} onTabChange={(e) => set(P.SECTIONS[e.index] ?? null)}>
        {P.SECTIONS.map((section) => <AccordionTab key={section} header={section}>Within 30 days.</AccordionTab>)}
      </Accordion>
    );
  },
  pagination() {
    const [value, set] = P.useValue(1);
    return <Paginator first={(value - 1) * 10} rows={10} totalRecords={100} onPageChange={(e) => set(e.page + 1)} />;
  },
  tree() {
    const [value, set] = P.useValue(null);
    const [expanded, setExpanded] = useState({ Documents: true, Pictures: true });
    const nodes = Object.entries(P.FILES).map(([key, files]) => ({ key, label: key, children: files.map((file) => ({ key: file, label: file })) }));
    return <Tree value={nodes} selectionMode="single" selectionKeys={value} onSelectionChange={(e) => set(e.value)} expandedKeys={expanded} onToggle={(e) => setExpanded(e.value)} />;
  },
  sort() {
    const [value, set] = P.useValue(null);
    const [field, way] = value?.split(" ") ?? [];
    return (
      <DataTable value={P.PEOPLE} sortField={field} sortOrder={{ asc: 1, desc: -1 }[way]} onSort={(e) => set(`${e.sortField} ${e.sortOrder === 1 ? "asc" : "desc"}`)}>
        {columns(() => ({ sortable: true }))}
      </DataTable>
    );
  },
  row: () => <Selecting />,
  pinned: () => <Selecting scrollable scrollHeight="400px" column={(field) => ({ frozen: field === "name", style: { minWidth: 220 } })} />,
}, PrimeReactProvider);
