import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import * as M from "@mantine/core";
import { DateInput, DatePickerInput } from "@mantine/dates";
import { useEffect } from "react";
import * as P from "../page.jsx";

const TREE = Object.entries(P.FILES).map(([value, files]) => ({ value, label: value, children: files.map((file) => ({ value: file, label: file })) }));

function useInput(initial, read = (value) => value) {
  const [value, set] = P.useValue(initial);
  return { value, onChange: (change) => set(read(change)) };
}

function useTick() {
  const { value, onChange } = useInput(false, (e) => e.currentTarget.checked);
  return { checked: value, onChange };
}

const typed = (e) => e.currentTarget.value;

P.show({
  text: () => <M.TextInput label="Full name" {...useInput("Grace", typed)} />,
  multiline: () => <M.Textarea label="Notes" autosize minRows={2} {...useInput("None yet", typed)} />,
  number: () => <M.NumberInput label="Quantity" {...useInput(1)} />,
  select: () => <M.Select label="Country" data={P.COUNTRIES} {...useInput("Denmark")} />,
  multiselect: () => <M.MultiSelect label="Toppings" placeholder="Pick some" data={P.TOPPINGS} {...useInput([])} />,
  autocomplete: () => <M.Autocomplete label="City" data={P.CITIES} {...useInput("")} />,
  tags: () => <M.TagsInput label="Keywords" placeholder="Enter a tag" {...useInput([])} />,
  checkbox: () => <M.Checkbox label="Accept terms" {...useTick()} />,
  radio: () => (
    <M.Radio.Group label="Shipping" {...useInput("Standard")}>
      <M.Group mt="xs">{P.SHIPPING.map((way) => <M.Radio key={way} value={way} label={way} />)}</M.Group>
    </M.Radio.Group>
  ),
  switch: () => <M.Switch label="Dark mode" {...useTick()} />,
  slider: () => <><M.Text size="sm">Volume</M.Text><M.Slider {...useInput(30)} /></>,
  rating: () => <><M.Text size="sm">Quality</M.Text><M.Rating {...useInput(2)} /></>,
  segmented: () => <M.SegmentedControl data={P.VIEWS} {...useInput("List")} />,
  code_boxes: () => <><M.Text size="sm">Verification code</M.Text><M.PinInput length={6} oneTimeCode {...useInput("")} /></>,
  date: () => <DateInput label="Start date" {...useInput("2026-03-10")} />,
  calendar: () => <DatePickerInput label="Start date" {...useInput("2026-03-10")} />,
  tabs: () => (
    <M.Tabs {...useInput("Profile")}>
      <M.Tabs.List>{P.TABS.map((tab) => <M.Tabs.Tab key={tab} value={tab}>{tab}</M.Tabs.Tab>)}</M.Tabs.List>
      {P.TABS.map((tab) => <M.Tabs.Panel key={tab} value={tab}>Your settings.</M.Tabs.Panel>)}
    </M.Tabs>
  ),
  menu() {
    const [value, change] = P.useFields({ open: false, chosen: null });
    return (
      <M.Menu opened={value.open} onChange={(open) => change({ open })}>
        <M.Menu.Target><M.Button>Actions</M.Button></M.Menu.Target>
        <M.Menu.Dropdown>
          {P.ACTIONS.map((chosen) => <M.Menu.Item key={chosen} onClick={() => change({ chosen })}>{chosen}</M.Menu.Item>)}
        </M.Menu.Dropdown>
      </M.Menu>
    );
  },
  dialog() {
    const [value, change] = P.useFields({ open: false, inside: false, behind: false });
    const box = (key) => <M.Checkbox label="Notify me" checked={value[key]} onChange={(e) => change({ [key]: e.currentTarget.checked })} />;
    return (
      <>
        {box("behind")}
        <M.Button mt="md" onClick={() => change({ open: true })}>Edit</M.Button>
        <M.Modal title="Preferences" opened={value.open} onClose={() => change({ open: false })}>{box("inside")}</M.Modal>
      </>
    );
  },
  accordion: () => (
    <M.Accordion {...useInput(null)}>
      {P.SECTIONS.map((section) => (
        <M.Accordion.Item key={section} value={section}>
          <M.Accordion.Control>{section}</M.Accordion.Control>
          <M.Accordion.Panel>Within 30 days.</M.Accordion.Panel>
        </M.Accordion.Item>
      ))}
    </M.Accordion>
  ),
  pagination: () => <M.Pagination total={10} {...useInput(1)} />,
  tree() {
    const [value, set] = P.useValue(null);
    const tree = M.useTree({ initialExpandedState: M.getTreeExpandedState(TREE, "*") });
    const chosen = tree.selectedState[0] ?? null;
    useEffect(() => set(chosen), [chosen]);
    useEffect(() => {
      if (value && value !== chosen) tree.select(value);
    }, [value]);
    return <M.Tree data={TREE} tree={tree} selectOnClick />;
  },
  row() {
    const [value, set] = P.useValue([]);
    return (
      <M.Table>
        <M.Table.Thead>
          <M.Table.Tr><M.Table.Th />{Object.values(P.COLUMNS).map((title) => <M.Table.Th key={title}>{title}</M.Table.Th>)}</M.Table.Tr>
        </M.Table.Thead>
        <M.Table.Tbody>
          {P.PEOPLE.map((person) => (
            <M.Table.Tr key={person.id}>
              <M.Table.Td><M.Checkbox aria-label="Select row" checked={value.includes(person.id)} onChange={() => set(P.toggled(value, person.id))} /></M.Table.Td>
              {Object.keys(P.COLUMNS).map((key) => <M.Table.Td key={key}>{person[key]}</M.Table.Td>)}
            </M.Table.Tr>
          ))}
        </M.Table.Tbody>
      </M.Table>
    );
  },
}, M.MantineProvider);
