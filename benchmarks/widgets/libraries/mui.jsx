import * as M from "@mui/material";
import { DataGrid, useGridApiRef } from "@mui/x-data-grid";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import { SimpleTreeView } from "@mui/x-tree-view/SimpleTreeView";
import { TreeItem } from "@mui/x-tree-view/TreeItem";
import dayjs from "dayjs";
import { useEffect, useState } from "react";
import * as P from "../page.jsx";

const columns = Object.entries(P.COLUMNS).map(([field, headerName]) => ({ field, headerName, width: 150 }));
const Grid = (props) => <div style={{ height: 400 }}><DataGrid rows={P.PEOPLE} columns={columns} {...props} /></div>;
const items = (names) => names.map((name) => <M.MenuItem key={name} value={name}>{name}</M.MenuItem>);

function StartDate() {
  const [value, set] = P.useValue("2026-03-10");
  const [date, setDate] = useState(dayjs(value));
  const iso = (day) => (day?.isValid() ? day.format("YYYY-MM-DD") : null);
  useEffect(() => {
    if (value !== iso(date)) setDate(dayjs(value));
  }, [value]);
  return <DatePicker label="Start date" value={date} onChange={(day) => { setDate(day); set(iso(day)); }} />;
}

P.show({
  text() {
    const [value, set] = P.useValue("Grace");
    return <M.TextField label="Full name" value={value} onChange={(e) => set(e.target.value)} />;
  },
  multiline() {
    const [value, set] = P.useValue("None yet");
    return <M.TextField label="Notes" multiline maxRows={4} value={value} onChange={(e) => set(e.target.value)} />;
  },
  number() {
    const [value, set] = P.useValue(1);
    return <M.TextField label="Quantity" type="number" value={value} onChange={(e) => set(e.target.value && Number(e.target.value))} />;
  },
  select() {
    const [value, set] = P.useValue("Denmark");
    return (
      <M.FormControl fullWidth>
        <M.InputLabel id="country-label">Country</M.InputLabel>
        <M.Select labelId="country-label" id="country" label="Country" value={value} onChange={(e) => set(e.target.value)}>
          {items(P.COUNTRIES)}
        </M.Select>
      </M.FormControl>
    );
  },
  multiselect() {
    const [value, set] = P.useValue([]);
    return (
      <M.FormControl fullWidth>
        <M.InputLabel id="toppings-label">Toppings</M.InputLabel>
        <M.Select labelId="toppings-label" id="toppings" multiple label="Toppings" value={value} onChange={(e) => set(e.target.value)}>
          {items(P.TOPPINGS)}
        </M.Select>
      </M.FormControl>
    );
  },
  autocomplete() {
    const [value, set] = P.useValue(null);
    return <M.Autocomplete options={P.CITIES} value={value} onChange={(_, city) => set(city)} renderInput={(params) => <M.TextField {...params} label="City" />} />;
  },
  tags() {
    const [value, set] = P.useValue([]);
    return <M.Autocomplete multiple freeSolo options={[]} value={value} onChange={(_, tags) => set(tags)} renderInput={(params) => <M.TextField {...params} label="Keywords" />} />;
  },
  checkbox() {
    const [value, set] = P.useValue(false);
    return <M.FormControlLabel label="Accept terms" control={<M.Checkbox checked={value} onChange={(_, on) => set(on)} />} />;
  },
  radio() {
    const [value, set] = P.useValue("Standard");
    return (
      <M.FormControl>
        <M.FormLabel id="shipping">Shipping</M.FormLabel>
        <M.RadioGroup aria-labelledby="shipping" value={value} onChange={(_, way) => set(way)}>
          {P.SHIPPING.map((way) => <M.FormControlLabel key={way} value={way} label={way} control={<M.Radio />} />)}
        </M.RadioGroup>
      </M.FormControl>
    );
  },
  switch() {
    const [value, set] = P.useValue(false);
    return <M.FormControlLabel label="Dark mode" control={<M.Switch checked={value} onChange={(_, on) => set(on)} />} />;
  },
  slider() {
    const [value, set] = P.useValue(30);
    return (
      <>
        <M.Typography id="volume" gutterBottom>Volume</M.Typography>
        <M.Slider aria-labelledby="volume" value={value} onChange={(_, level) => set(level)} />
      </>
    );
  },
  rating() {
    const [value, set] = P.useValue(2);
    return (
      <>
        <M.Typography component="legend">Quality</M.Typography>
        <M.Rating name="quality" value={value} onChange={(_, stars) => set(stars)} />
      </>
    );
  },
  segmented() {
    const [value, set] = P.useValue("List");
    return (
      <M.ToggleButtonGroup exclusive aria-label="View" value={value} onChange={(_, view) => set(view)}>
        {P.VIEWS.map((view) => <M.ToggleButton key={view} value={view}>{view}</M.ToggleButton>)}
      </M.ToggleButtonGroup>
    );
  },
  tabs() {
    const [value, set] = P.useValue("Profile");
    return (
      <>
        <M.Tabs value={value} onChange={(_, tab) => set(tab)}>
          {P.TABS.map((tab) => <M.Tab key={tab} value={tab} label={tab} />)}
        </M.Tabs>
        <div role="tabpanel">Your settings.</div>
      </>
    );
  },
  date: StartDate,
  calendar: StartDate,
  menu() {
    const [value, change] = P.useFields({ open: false, chosen: null });
    const [button, setButton] = useState(null);
    return (
      <>
        <M.Button ref={setButton} aria-haspopup="true" aria-expanded={value.open || undefined} onClick={() => change({ open: true })}>Actions</M.Button>
        <M.Menu anchorEl={button} open={value.open} onClose={() => change({ open: false })}>
          {P.ACTIONS.map((chosen) => <M.MenuItem key={chosen} onClick={() => change({ open: false, chosen })}>{chosen}</M.MenuItem>)}
        </M.Menu>
      </>
    );
  },
  dialog() {
    const [value, change] = P.useFields({ open: false, inside: false, behind: false });
    const box = (key) => <M.FormControlLabel label="Notify me" control={<M.Checkbox checked={value[key]} onChange={(_, on) => change({ [key]: on })} />} />;
    return (
      <>
        {box("behind")}
        <M.Button onClick={() => change({ open: true })}>Edit</M.Button>
        <M.Dialog open={value.open} onClose={() => change({ open: false })}>
          <M.DialogTitle>Preferences</M.DialogTitle>
          <M.DialogContent>{box("inside")}</M.DialogContent>
        </M.Dialog>
      </>
    );
  },
  accordion() {
    const [value, set] = P.useValue(null);
    return P.SECTIONS.map((section) => (
      <M.Accordion key={section} expanded={value === section} onChange={(_, open) => set(open ? section : null)}>
        <M.AccordionSummary><M.Typography component="span">{section}</M.Typography></M.AccordionSummary>
        <M.AccordionDetails>Within 30 days.</M.AccordionDetails>
      </M.Accordion>
    ));
  },
  pagination() {
    const [value, set] = P.useValue(1);
    return <M.Pagination count={10} page={value} onChange={(_, page) => set(page)} />;
  },
  tree() {
    const [value, set] = P.useValue(null);
    return (
      <SimpleTreeView defaultExpandedItems={Object.keys(P.FILES)} selectedItems={value} onSelectedItemsChange={(_, id) => set(id)}>
        {Object.entries(P.FILES).map(([folder, files]) => (
          <TreeItem key={folder} itemId={folder} label={folder}>
            {files.map((file) => <TreeItem key={file} itemId={file} label={file} />)}
          </TreeItem>
        ))}
      </SimpleTreeView>
    );
  },
  sort() {
    const [value, set] = P.useValue(null);
    const [field, sort] = value?.split(" ") ?? [];
    return <Grid sortModel={value ? [{ field, sort }] : []} onSortModelChange={([by]) => set(by ? `${by.field} ${by.sort}` : null)} />;
  },
  row() {
    const [value, set] = P.useValue([]);
    return <Grid checkboxSelection rowSelectionModel={{ type: "include", ids: new Set(value) }} onRowSelectionModelChange={({ ids }) => set([...ids])} />;
  },
  cell() {
    const [value, set] = P.useValue(P.PEOPLE.map((person) => person.city));
    const update = (row) => {
      set(value.with(row.id - 1, row.city));
      return row;
    };
    return <Grid rows={P.PEOPLE.map((person, n) => ({ ...person, city: value[n] }))} columns={columns.map((column) => ({ ...column, editable: column.field === "city" }))} processRowUpdate={update} />;
  },
  virtual_rows() {
    const [atEnd, set] = P.useValue(false);
    const api = useGridApiRef();
    useEffect(() => api.current.subscribeEvent("scrollPositionChange", ({ top }) => set(top > 4850)), []);
    useEffect(() => {
      if (atEnd && !api.current.getScrollPosition().top) api.current.scrollToIndexes({ rowIndex: 99 });
    }, [atEnd]);
    return <Grid apiRef={api} rows={P.CROWD} />;
  },
}, ({ children }) => <LocalizationProvider dateAdapter={AdapterDayjs}><M.CssBaseline />{children}</LocalizationProvider>);
