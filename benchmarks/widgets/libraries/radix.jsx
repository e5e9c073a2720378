// Radix Themes, and Radix's primitives for what Themes lacks.
import "@radix-ui/themes/styles.css";
import * as R from "@radix-ui/themes";
import { Accordion, Toggle, unstable_OneTimePasswordField as Code } from "radix-ui";
import * as P from "../page.jsx";

const Label = ({ text, children }) => <label><R.Text as="div" size="2" mb="1" weight="bold">{text}</R.Text>{children}</label>;
const Beside = ({ text, children }) => <R.Text as="label" size="2"><R.Flex gap="2">{children}{text}</R.Flex></R.Text>;

function useChoice(initial) {
  const [value, onValueChange] = P.useValue(initial);
  return { value, onValueChange };
}

function useTick() {
  const [checked, onCheckedChange] = P.useValue(false);
  return { checked, onCheckedChange };
}

P.show({
  text() {
    const [value, set] = P.useValue("Grace");
    return <Label text="Full name"><R.TextField.Root value={value} onChange={(e) => set(e.target.value)} /></Label>;
  },
  multiline() {
    const [value, set] = P.useValue("None yet");
    return <Label text="Notes"><R.TextArea value={value} onChange={(e) => set(e.target.value)} /></Label>;
  },
  number() {
    const [value, set] = P.useValue(1);
    return <Label text="Quantity"><R.TextField.Root type="number" value={value} onChange={(e) => set(e.target.value && Number(e.target.value))} /></Label>;
  },
  select: () => (
    <Label text="Country">
      <R.Select.Root {...useChoice("Denmark")}>
        <R.Select.Trigger />
        <R.Select.Content>{P.COUNTRIES.map((name) => <R.Select.Item key={name} value={name}>{name}</R.Select.Item>)}</R.Select.Content>
      </R.Select.Root>
    </Label>
  ),
  checkbox: () => <Beside text="Accept terms"><R.Checkbox {...useTick()} /></Beside>,
  radio: () => (
    <R.RadioGroup.Root aria-label="Shipping" {...useChoice("Standard")}>
      {P.SHIPPING.map((way) => <R.RadioGroup.Item key={way} value={way}>{way}</R.RadioGroup.Item>)}
    </R.RadioGroup.Root>
  ),
  switch: () => <Beside text="Dark mode"><R.Switch {...useTick()} /></Beside>,
  toggle() {
    const [value, set] = P.useValue(false);
    return <Toggle.Root pressed={value} onPressedChange={set} asChild><R.Button variant={value ? "solid" : "soft"}>Mute</R.Button></Toggle.Root>;
  },
  slider() {
    const [value, set] = P.useValue(30);
    return <><R.Text as="div" size="2" mb="2">Volume</R.Text><R.Slider value={[value]} onValueChange={([level]) => set(level)} /></>;
  },
  segmented: () => (
    <R.SegmentedControl.Root {...useChoice("List")}>
      {P.VIEWS.map((view) => <R.SegmentedControl.Item key={view} value={view}>{view}</R.SegmentedControl.Item>)}
    </R.SegmentedControl.Root>
  ),
  code_boxes: () => (
    <>
      <R.Text as="div" size="2" mb="1">Verification code</R.Text>
      <Code.Root style={{ display: "flex", gap: 8 }} {...useChoice("")}>
        {[0, 1, 2, 3, 4, 5].map((n) => <Code.Input key={n} style={{ width: 32, height: 36, textAlign: "center" }} />)}
        <Code.HiddenInput />
      </Code.Root>
    </>
  ),
  tabs: () => (
    <R.Tabs.Root {...useChoice("Profile")}>
      <R.Tabs.List>{P.TABS.map((tab) => <R.Tabs.Trigger key={tab} value={tab}>{tab}</R.Tabs.Trigger>)}</R.Tabs.List>
      {P.TABS.map((tab) => <R.Tabs.Content key={tab} value={tab}>Your settings.</R.Tabs.Content>)}
    </R.Tabs.Root>
  ),
  menu() {
    const [value, change] = P.useFields({ open: false, chosen: null });
    return (
      <R.DropdownMenu.Root open={value.open} onOpenChange={(open) => change({ open })}>
        <R.DropdownMenu.Trigger><R.Button variant="soft">Actions<R.DropdownMenu.TriggerIcon /></R.Button></R.DropdownMenu.Trigger>
        <R.DropdownMenu.Content>
          {P.ACTIONS.map((chosen) => <R.DropdownMenu.Item key={chosen} onSelect={() => change({ chosen })}>{chosen}</R.DropdownMenu.Item>)}
        </R.DropdownMenu.Content>
      </R.DropdownMenu.Root>
    );
  },
  dialog() {
    const [value, change] = P.useFields({ open: false, inside: false, behind: false });
    const box = (key) => <Beside text="Notify me"><R.Checkbox checked={value[key]} onCheckedChange={(on) => change({ [key]: on })} /></Beside>;
    return (
      <R.Dialog.Root open={value.open} onOpenChange={(open) => change({ open })}>
        {box("behind")}
        <R.Dialog.Trigger><R.Button mt="3">Edit</R.Button></R.Dialog.Trigger>
        <R.Dialog.Content maxWidth="450px">
          <R.Dialog.Title>Preferences</R.Dialog.Title>
          <R.Dialog.Description mb="3">Make changes to your account.</R.Dialog.Description>
          {box("inside")}
        </R.Dialog.Content>
      </R.Dialog.Root>
    );
  },
  accordion: () => (
    <Accordion.Root type="single" collapsible {...useChoice("")}>
      {P.SECTIONS.map((section) => (
        <Accordion.Item key={section} value={section}>
          <Accordion.Header><Accordion.Trigger>{section}</Accordion.Trigger></Accordion.Header>
          <Accordion.Content>Within 30 days.</Accordion.Content>
        </Accordion.Item>
      ))}
    </Accordion.Root>
  ),
  row() {
    const [value, set] = P.useValue([]);
    return (
      <R.Table.Root>
        <R.Table.Header>
          <R.Table.Row>{["", ...Object.values(P.COLUMNS)].map((title) => <R.Table.ColumnHeaderCell key={title}>{title}</R.Table.ColumnHeaderCell>)}</R.Table.Row>
        </R.Table.Header>
        <R.Table.Body>
          {P.PEOPLE.map((person) => (
            <R.Table.Row key={person.id}>
              <R.Table.Cell><R.Checkbox aria-label="Select row" checked={value.includes(person.id)} onCheckedChange={() => set(P.toggled(value, person.id))} /></R.Table.Cell>
              <R.Table.RowHeaderCell>{person.name}</R.Table.RowHeaderCell>
              {["age", "city", "team"].map((key) => <R.Table.Cell key={key}>{person[key]}</R.Table.Cell>)}
            </R.Table.Row>
          ))}
        </R.Table.Body>
      </R.Table.Root>
    );
  },
}, R.Theme);
