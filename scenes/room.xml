<!-- builtin:room. The card's face is turned to the projector, so only the dual photograph shows it. -->
<scene version="3.0.0">
  <default name="card_turn" value="112"/>
  <default name="card_place" value="0.1, 0.43, 0.25"/>

  <integrator type="path"><integer name="max_depth" value="8"/></integrator>

  <sensor type="perspective">
    <float name="fov" value="56"/>
    <transform name="to_world"><lookat origin="-0.55, 1.15, 2.7" target="-0.1, 0.7, 0" up="0, 1, 0"/></transform>
    <film type="hdrfilm">
      <integer name="width" value="512"/>
      <integer name="height" value="512"/>
      <rfilter type="box"/>
    </film>
  </sensor>

  <emitter type="projector">
    <float name="fov" value="46"/>
    <float name="scale" value="8.5"/>
    <transform name="to_world"><lookat origin="2.6, 1.25, 1.5" target="-0.1, 0.65, -0.1" up="0, 1, 0"/></transform>
  </emitter>

  <bsdf type="diffuse" id="plaster"><rgb name="reflectance" value="0.8, 0.78, 0.74"/></bsdf>
  <bsdf type="diffuse" id="paper"><rgb name="reflectance" value="0.9, 0.9, 0.88"/></bsdf>
  <bsdf type="diffuse" id="ink"><rgb name="reflectance" value="0.7, 0.02, 0.03"/></bsdf>
  <bsdf type="diffuse" id="card_back">
    <texture type="checkerboard" name="reflectance">
      <rgb name="color0" value="0.05, 0.1, 0.5"/>
      <rgb name="color1" value="0.75, 0.78, 0.85"/>
      <transform name="to_uv"><scale x="5" y="7"/></transform>
    </texture>
  </bsdf>

  <shape type="rectangle" id="floor">
    <transform name="to_world"><scale x="1.8" y="1.8"/><rotate x="1" angle="-90"/><translate x="0.3" z="0.6"/></transform>
    <bsdf type="diffuse">
      <texture type="checkerboard" name="reflectance">
        <rgb name="color0" value="0.78, 0.76, 0.7"/>
        <rgb name="color1" value="0.45, 0.42, 0.4"/>
        <transform name="to_uv"><scale x="4" y="4"/></transform>
      </texture>
    </bsdf>
  </shape>
  <shape type="rectangle" id="ceiling">
    <transform name="to_world"><scale x="1.8" y="1.8"/><rotate x="1" angle="90"/><translate x="0.3" y="2.2" z="0.6"/></transform>
    <ref id="plaster"/>
  </shape>
  <shape type="rectangle" id="back_wall">
    <transform name="to_world"><scale x="1.55" y="1.1"/><translate x="0.05" y="1.1" z="-1.2"/></transform>
    <ref id="plaster"/>
  </shape>
  <shape type="rectangle" id="left_wall">
    <transform name="to_world"><scale x="1.8" y="1.1"/><rotate y="1" angle="90"/><translate x="-1.5" y="1.1" z="0.6"/></transform>
    <bsdf type="diffuse"><rgb name="reflectance" value="0.75, 0.22, 0.08"/></bsdf>
  </shape>
  <shape type="rectangle" id="right_wall">
    <transform name="to_world"><scale x="0.65" y="1.1"/><rotate y="1" angle="-90"/><translate x="1.6" y="1.1" z="-0.55"/></transform>
    <bsdf type="diffuse"><rgb name="reflectance" value="0.25, 0.6, 0.7"/></bsdf>
  </shape>

  <!-- The camera sees the page, and the page sees the card. -->
  <shape type="rectangle" id="page">
    <transform name="to_world"><scale x="0.36" y="0.48"/><rotate y="1" angle="-32"/><translate x="0.75" y="0.48" z="-0.35"/></transform>
    <bsdf type="twosided"><ref id="paper"/></bsdf>
  </shape>

  <shape type="cube" id="plinth">
    <transform name="to_world"><scale x="0.27" y="0.35" z="0.27"/><rotate y="1" angle="25"/><translate x="-0.55" y="0.35" z="-0.7"/></transform>
    <bsdf type="diffuse"><rgb name="reflectance" value="0.12, 0.45, 0.42"/></bsdf>
  </shape>
  <shape type="sphere" id="gold_ball">
    <point name="center" x="-0.55" y="0.98" z="-0.7"/>
    <float name="radius" value="0.28"/>
    <bsdf type="roughconductor">
      <string name="material" value="Au"/>
      <string name="distribution" value="ggx"/>
      <float name="alpha" value="0.25"/>
    </bsdf>
  </shape>
  <shape type="sphere" id="blue_ball">
    <point name="center" x="-0.6" y="0.26" z="0.75"/>
    <float name="radius" value="0.26"/>
    <bsdf type="roughplastic">
      <string name="distribution" value="ggx"/>
      <float name="alpha" value="0.08"/>
      <rgb name="diffuse_reflectance" value="0.06, 0.16, 0.7"/>
    </bsdf>
  </shape>

  <!-- The ace of hearts: its back, its face, the heart and two letters. -->
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.3" y="0.43"/><rotate y="1" angle="180"/>
      <translate z="-0.002"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="card_back"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.3" y="0.43"/>
      <translate z="0"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="paper"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.1" y="0.1"/><rotate z="1" angle="45"/><translate x="0" y="-0.02"/>
      <translate z="0.001"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
  <shape type="disk">
    <transform name="to_world">
      <scale x="0.1" y="0.1"/><translate x="-0.0707" y="0.0507"/>
      <translate z="0.0012"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
  <shape type="disk">
    <transform name="to_world">
      <scale x="0.1" y="0.1"/><translate x="0.0707" y="0.0507"/>
      <translate z="0.0014"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.009" y="0.062"/><rotate z="1" angle="-18"/><translate x="-0.229" y="0.32"/>
      <translate z="0.001"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.009" y="0.062"/><rotate z="1" angle="18"/><translate x="-0.191" y="0.32"/>
      <translate z="0.0012"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.026" y="0.007"/><translate x="-0.21" y="0.298"/>
      <translate z="0.0014"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.009" y="0.062"/><rotate z="1" angle="-18"/><translate x="0.229" y="-0.32"/>
      <translate z="0.001"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.009" y="0.062"/><rotate z="1" angle="18"/><translate x="0.191" y="-0.32"/>
      <translate z="0.0012"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
  <shape type="rectangle">
    <transform name="to_world">
      <scale x="0.026" y="0.007"/><translate x="0.21" y="-0.298"/>
      <translate z="0.0014"/><rotate y="1" angle="$card_turn"/><translate value="$card_place"/>
    </transform>
    <ref id="ink"/>
  </shape>
</scene>
