<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xff" complete_cpuset="0xff" nodeset="0x3" complete_nodeset="0x3" allowed_cpuset="0xff" allowed_nodeset="0x3">
    <object type="Package" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x1" complete_nodeset="0x1">
      <object type="NUMANode" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="L3Cache" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" depth="3">
        <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
          <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
        </object>
        <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1">
          <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1"/>
        </object>
      </object>
      <object type="L3Cache" cpuset="0xc" complete_cpuset="0xc" nodeset="0x1" complete_nodeset="0x1" depth="3">
        <object type="Core" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1">
          <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1"/>
        </object>
        <object type="Core" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x1" complete_nodeset="0x1">
          <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x1" complete_nodeset="0x1"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0000:00:14.0" pci_type="0c03 [8086:0001] [0000:0000] 00">
        <object type="OSDev" name="usb0" osdev_type="2"/>
      </object>
      <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0300 [1a03:0001] [0000:0000] 00">
        <object type="OSDev" name="card0" osdev_type="1"/>
      </object>
      <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0200 [8086:0001] [0000:0000] 00">
        <object type="OSDev" name="eno1" osdev_type="2"/>
      </object>
      <object type="PCIDev" pci_busid="0000:04:00.0" pci_type="0207 [15b3:0001] [0000:0000] 00">
        <object type="OSDev" name="ib0" osdev_type="2"/>
        <object type="OSDev" name="mlx5_0" osdev_type="3"/>
      </object>
      <object type="PCIDev" pci_busid="0000:c1:00.0" pci_type="0302 [10de:0001] [0000:0000] 00">
        <object type="OSDev" name="cuda0" osdev_type="5"/>
        <object type="OSDev" name="opencl0d0" osdev_type="5"/>
        <object type="OSDev" name="nvml0" osdev_type="1"/>
      </object>
      <object type="PCIDev" pci_busid="0000:c2:00.0" pci_type="0302 [10de:0001] [0000:0000] 00"/>
    </object>
    <object type="Package" os_index="1" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="L3Cache" cpuset="0x30" complete_cpuset="0x30" nodeset="0x2" complete_nodeset="0x2" depth="3">
        <object type="Core" os_index="4" cpuset="0x10" complete_cpuset="0x10" nodeset="0x2" complete_nodeset="0x2">
          <object type="PU" os_index="4" cpuset="0x10" complete_cpuset="0x10" nodeset="0x2" complete_nodeset="0x2"/>
        </object>
        <object type="Core" os_index="5" cpuset="0x20" complete_cpuset="0x20" nodeset="0x2" complete_nodeset="0x2">
          <object type="PU" os_index="5" cpuset="0x20" complete_cpuset="0x20" nodeset="0x2" complete_nodeset="0x2"/>
        </object>
        <object type="PCIDev" pci_busid="0000:41:00.0" pci_type="0380 [1002:0001] [0000:0000] 00">
          <object type="OSDev" name="card1" osdev_type="1"/>
          <object type="OSDev" name="renderD128" osdev_type="1"/>
        </object>
      </object>
      <object type="L3Cache" cpuset="0xc0" complete_cpuset="0xc0" nodeset="0x2" complete_nodeset="0x2" depth="3">
        <object type="Core" os_index="6" cpuset="0x40" complete_cpuset="0x40" nodeset="0x2" complete_nodeset="0x2">
          <object type="PU" os_index="6" cpuset="0x40" complete_cpuset="0x40" nodeset="0x2" complete_nodeset="0x2"/>
        </object>
        <object type="Core" os_index="7" cpuset="0x80" complete_cpuset="0x80" nodeset="0x2" complete_nodeset="0x2">
          <object type="PU" os_index="7" cpuset="0x80" complete_cpuset="0x80" nodeset="0x2" complete_nodeset="0x2"/>
        </object>
      </object>
      <object type="PCIDev" pci_busid="0001:05:00.0" pci_type="0208 [8086:0001] [0000:0000] 00">
        <object type="OSDev" name="hsi0" osdev_type="2"/>
        <object type="OSDev" name="hfi1_0" osdev_type="3"/>
      </object>
      <object type="PCIDev" pci_busid="0001:06:00.0" pci_type="0200 [15b3:0001] [0000:0000] 00">
        <object type="OSDev" name="enp22s0f0" osdev_type="2"/>
        <object type="OSDev" name="mlx5_1" osdev_type="3"/>
      </object>
    </object>
    <object type="OSDev" name="renderD129" osdev_type="1"/>
  </object>
  <cpukind cpuset="0xc0" forced_efficiency="0"/>
  <cpukind cpuset="0x3f" forced_efficiency="1"/>
</topology>
