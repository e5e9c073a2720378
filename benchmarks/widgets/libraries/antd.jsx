import * as A from "antd";
import dayjs from "dayjs";
import { useEffect } from "react";
import * as P from "../page.jsx";

const options = (names) => names.map((name) => ({ value: name, label: name }));
const columns = Object.entries(P.COLUMNS).map(([key, title]) => ({ key, dataIndex: key, title }));

/** A form with one item, which gives its control the value and the id. */
function Field({ label, initial, children, ...item }) {
  const [value, set] = P.useValue(initial);
  const [form] = A.Form.useForm();
  useEffect(() => form.setFieldsValue({ field: value }), [value]);
  return (
    <A.Form form={form} name="example" initialValues={{ field: initial }} onValuesChange={({ field }) => set(field)}>
      <A.Form.Item name="field" label={label} {...item}>{children}</A.Form.Item>
    </A.Form>
  );
}

const StartDate = () => (
  <Field label="Start date" initial="2026-03-10" getValueProps={(iso) => ({ value: iso && dayjs(iso) })} normalize={(day) => day && day.format("YYYY-MM-DD")}>
    <A.DatePicker />
  </Field>
);

P.show({
  text: () => <Field label="Full name" initial="Grace"><A.Input /></Field>,
  multiline: () => <Field label="Notes" initial="None yet"><A.Input.TextArea rows={4} /></Field>,
  number: () => <Field label="Quantity" initial={1}><A.InputNumber min={1} max={100} /></Field>,
  select: () => <Field label="Country" initial="Denmark"><A.Select options={options(P.COUNTRIES)} /></Field>,
  multiselect: () => <Field label="Toppings" initial={[]}><A.Select mode="multiple" options={options(P.TOPPINGS)} /></Field>,
  autocomplete: () => <Field label="City" initial=""><A.AutoComplete options={options(P.CITIES)} showSearch={{ filterOption: true }} /></Field>,
  virtual_select: () => <Field label="Room" initial="Room 1"><A.Select options={options(P.ROOMS)} /></Field>,
  tags: () => <Field label="Keywords" initial={[]}><A.Select mode="tags" /></Field>,
  checkbox: () => <Field initial={false} valuePropName="checked"><A.Checkbox>Accept terms</A.Checkbox></Field>,
  radio: () => <Field label="Shipping" initial="Standard"><A.Radio.Group options={P.SHIPPING} /></Field>,
  switch: () => <Field label="Dark mode" initial={false} valuePropName="checked"><A.Switch /></Field>,
  slider: () => <Field label="Volume" initial={30}><A.Slider /></Field>,
  rating: () => <Field label="Quality" initial={2}><A.Rate /></Field>,
  segmented: () => <Field label="View" initial="List"><A.Segmented options={P.VIEWS} /></Field>,
  code_boxes: () => <Field label="Verification code" initial=""><A.Input.OTP /></Field>,
  date: StartDate,
  calendar: StartDate,
  tabs() {
    const [value, set] = P.useValue("Profile");
    return <A.Tabs activeKey={value} onChange={set} items={P.TABS.map((key) => ({ key, label: key, children: "Your settings." }))} />;
  },
  menu() {
    const [value, change] = P.useFields({ open: false, chosen: null });
    const menu = { items: P.ACTIONS.map((key) => ({ key, label: key })), onClick: ({ key }) => change({ chosen: key }) };
    return <A.Dropdown menu={menu} trigger={["click"]} open={value.open} onOpenChange={(open) => change({ open })}><A.Button>Actions</A.Button></A.Dropdown>;
  },
  dialog() {
    const [value, change] = P.useFields({ open: false, inside: false, behind: false });
    const box = (key) => <A.Checkbox checked={value[key]} onChange={(e) => change({ [key]: e.target.checked })}>Notify me</A.Checkbox>;
    const close = () => change({ open: false });
    return (
      <>
        {box("behind")}
        <A.Button onClick={() => change({ open: true })}>Edit</A.Button>
        <A.Modal title="Preferences" open={value.open} onOk={close} onCancel={close}>{box("inside")}</A.Modal>
      </>
    );
  },
  accordion() {
    const [value, set] = P.useValue(null);
    return <A.Collapse accordion activeKey={value ?? []} onChange={([key]) => set(key ?? null)} items={P.SECTIONS.map((key) => ({ key, label: key, children: "Within 30 days." }))} />;
  },
  pagination() {
    const [value, set] = P.useValue(1);
    return <A.Pagination current={value} onChange={(page) => set(page)} total={50} />;
  },
  tree() {
    const [value, set] = P.useValue(null);
    const data = Object.entries(P.FILES).map(([key, files]) => ({ key, title: key, children: files.map((file) => ({ key: file, title: file })) }));
    return <A.Tree defaultExpandAll treeData={data} selectedKeys={value ? [value] : []} onSelect={([key]) => set(key ?? null)} />;
  },
  sort() {
    const [value, set] = P.useValue(null);
    const order = (key) => (value?.startsWith(key) ? `${value.split(" ")[1]}end` : null);
    const change = (_page, _filters, by) => set(by.order ? `${by.field} ${by.order.replace("end", "")}` : null);
    return <A.Table rowKey="id" dataSource={P.sorted(value)} onChange={change} columns={columns.map((column) => ({ ...column, sorter: true, sortOrder: order(column.key) }))} />;
  },
  row() {
    const [value, set] = P.useValue([]);
    return <A.Table rowKey="id" dataSource={P.PEOPLE} columns={columns} rowSelection={{ selectedRowKeys: value, onChange: (keys) => set(keys) }} />;
  },
  pinned() {
    const [value, set] = P.useValue([]);
    const wide = columns.map((column) => ({ ...column, width: 220, fixed: { name: "start", team: "end" }[column.key] }));
    return <A.Table rowKey="id" dataSource={P.PEOPLE} columns={wide} scroll={{ x: 920, y: 300 }} rowSelection={{ selectedRowKeys: value, onChange: (keys) => set(keys) }} />;
  },
});
