import { AllCommunityModule, ModuleRegistry } from "ag-grid-community";
import { AgGridReact } from "ag-grid-react";
import { useEffect, useState } from "react";
import * as P from "../page.jsx";

ModuleRegistry.registerModules([AllCommunityModule]);

const columns = (extra = {}) => Object.entries(P.COLUMNS).map(([field, headerName]) => ({ field, headerName, width: 160, ...extra[field] }));
const PLAIN = columns();
const PINNED = columns({ name: { pinned: "left" }, team: { pinned: "right" } });
const EDITABLE = columns({ city: { editable: true } });
const MANY = { mode: "multiRow" };
const LEFT = { pinned: "left" };

/** The grid keeps its own state, so `apply` hands it the page's. */
function Grid({ value, apply, ...props }) {
  const [api, setApi] = useState(null);
  useEffect(() => {
    if (api) apply(api);
  }, [api, JSON.stringify(value)]);
  return <div style={{ height: 400 }}><AgGridReact rowData={P.PEOPLE} columnDefs={PLAIN} onFirstDataRendered={(e) => setApi(e.api)} {...props} /></div>;
}

function Selecting(props) {
  const [value, set] = P.useValue([]);
  const apply = (api) => api.forEachNode((node) => node.setSelected(value.includes(node.data.id)));
  return <Grid value={value} apply={apply} rowSelection={MANY} onSelectionChanged={({ api }) => set(api.getSelectedRows().map((row) => row.id))} {...props} />;
}

P.show({
  sort() {
    const [value, set] = P.useValue(null);
    const [colId, sort] = value?.split(" ") ?? [];
    const changed = ({ api }) => set(api.getColumnState().filter((by) => by.sort).map((by) => `${by.colId} ${by.sort}`)[0] ?? null);
    return <Grid value={value} apply={(api) => value && api.applyColumnState({ state: [{ colId, sort }] })} onSortChanged={changed} />;
  },
  row: () => <Selecting />,
  pinned: () => <Selecting columnDefs={PINNED} selectionColumnDef={LEFT} />,
  cell() {
    const [value, set] = P.useValue(P.PEOPLE.map((person) => person.city));
    const apply = (api) => api.forEachNode((node, n) => node.setDataValue("city", value[n]));
    return <Grid value={value} apply={apply} columnDefs={EDITABLE} onCellValueChanged={(e) => set((old) => old.with(e.data.id - 1, e.newValue))} />;
  },
  virtual_rows() {
    const [atEnd, set] = P.useValue(false);
    const scrolled = ({ api }) => set(api.getVerticalPixelRange().bottom > api.getDisplayedRowAtIndex(99).rowTop);
    return <Grid value={atEnd} apply={(api) => atEnd && api.ensureIndexVisible(99)} rowData={P.CROWD} columnDefs={PINNED} onBodyScroll={scrolled} />;
  },
});
